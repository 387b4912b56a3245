import {type Node, type ParseError, parseTree, printParseErrorCode} from 'jsonc-parser';
import {UserError} from './errors.ts';

/** Keys and indexes that lead from the root to a value. */
export type JsonPath = (string | number)[];

const SYNTAX_FAULTS: Record<string, string> = {
  InvalidCommentToken: 'a comment is not allowed here',
  PropertyNameExpected: 'a key in double quotes should be here; look for a comma too many before it',
  ValueExpected: 'a value should be here; look for a comma too many before it',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'there is text after the end',
  UnexpectedEndOfString: 'a closing quote is missing',
  UnexpectedEndOfComment: 'a comment is not closed',
  InvalidEscapeCharacter: 'a backslash must be doubled',
  InvalidSymbol: 'this is no JSON; keys and text take straight double quotes',
};

/** Blanks the byte order mark, which the parser rejects, so that offsets still fit the text. */
const withoutBom = (text: string) => text.replace(/^\uFEFF/, ' ');

/** Throws, naming line and column, unless `text` is blank or one JSON object. `lenient` allows comments and trailing commas. */
export function checkJsonObject(file: string, text: string, lenient = false): void {
  const errors: ParseError[] = [];
  const options = {disallowComments: !lenient, allowTrailingComma: lenient, allowEmptyContent: true};
  const root = parseTree(withoutBom(text), errors, options);
  const [first] = errors;
  if (first) {
    const lines = text.slice(0, first.offset).split('\n');
    const fault = SYNTAX_FAULTS[printParseErrorCode(first.error)] ?? 'this is no JSON';
    throw new UserError(`${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${fault}.`);
  }
  if (root && root.type !== 'object') throw new UserError(`${file}: it must hold one object, such as {}.`);
}

/** The value at `path`. Of two equal keys the last counts, as it does for `JSON.parse`. */
export function nodeAt(text: string, path: JsonPath): Node | undefined {
  return path.reduce(childOf, parseTree(withoutBom(text)));
}

function childOf(node: Node | undefined, step: string | number): Node | undefined {
  if (typeof step === 'number') return node?.type === 'array' ? node.children?.[step] : undefined;
  if (node?.type !== 'object') return undefined;
  return node.children?.findLast((property) => property.children?.[0]?.value === step)?.children?.[1];
}

/** The text of the value at `path`, exactly as it is written. */
export function sourceAt(text: string, path: JsonPath): string | undefined {
  const node = nodeAt(text, path);
  return node && text.slice(node.offset, endOf(node));
}

/** The value at `path` of strict JSON. */
export function valueAt(text: string, path: JsonPath): unknown {
  const source = sourceAt(text, path);
  return source && JSON.parse(source);
}

/** The offset just after a node. */
export function endOf(node: Node): number {
  return node.offset + node.length;
}

/** The line break that a text uses. */
export function lineBreakOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
