import {
  createScanner,
  type Node,
  parse,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import {UserError} from './errors.ts';
import {isObject} from './json.ts';
import {cleanLine} from './text.ts';

/** Keys and indexes that lead from the root to a value. */
export type JsonPath = (string | number)[];

const SYNTAX_ERRORS: Record<string, string> = {
  InvalidCommentToken: 'the agent allows no comments in this file',
  PropertyNameExpected: 'a key in double quotes should be here; look for an extra comma before it',
  ValueExpected: 'a value should be here; look for an extra comma before it',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'there is text after the end',
  UnexpectedEndOfString: 'a closing quote is missing',
  UnexpectedEndOfComment: 'a comment is not closed',
  InvalidEscapeCharacter: 'a backslash must be doubled',
  InvalidSymbol: 'this is not JSON; keys and text take straight double quotes',
};

/** Blanks the byte order mark, which the parser rejects, so that offsets still fit the text. */
const withoutBom = (text: string) => text.replace(/^\uFEFF/, ' ');

function errorAt(file: string, text: string, offset: number, reason: string): UserError {
  const lines = text.slice(0, offset).split('\n');
  return new UserError(`${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${reason}.`);
}

/** Throws, naming line and column, unless `text` is blank or one JSON object. `lenient` allows comments and trailing commas. */
export function checkJsonObject(file: string, text: string, lenient = false): void {
  const errors: ParseError[] = [];
  const options = {disallowComments: !lenient, allowTrailingComma: lenient, allowEmptyContent: true};
  let root: Node | undefined;
  try {
    root = parseTree(withoutBom(text), errors, options);
  } catch {
    throw new UserError(`${file}: it is nested too deeply.`);
  }
  const [first] = errors;
  if (first) {
    const reason = SYNTAX_ERRORS[printParseErrorCode(first.error)] ?? 'this is not JSON';
    throw errorAt(file, text, first.offset, reason);
  }
  if (root && root.type !== 'object') throw new UserError(`${file}: it must contain one object, such as {}.`);
}

/** A section that was pasted in a second time would silently replace the first. */
function checkKeysAreUnique(file: string, text: string): void {
  const openObjects: Set<string>[] = [];
  visit(withoutBom(text), {
    onObjectBegin: () => void openObjects.push(new Set()),
    onObjectEnd: () => void openObjects.pop(),
    onObjectProperty(key, offset) {
      const keys = openObjects.at(-1);
      if (keys?.has(key))
        throw errorAt(file, text, offset, `"${cleanLine(key, 40)}" is there twice; join the two`);
      keys?.add(key);
    },
  });
}

/** The object in a file that people edit, which may have comments and trailing commas. Throws for a syntax error, with line and column. */
export function readLenientJson(file: string, text: string): Record<string, unknown> {
  checkJsonObject(file, text, true);
  checkKeysAreUnique(file, text);
  return salvageJson(text);
}

/** As much of an object as can be made out in a text, however broken. */
export function salvageJson(text: string): Record<string, unknown> {
  try {
    const value: unknown = parse(withoutBom(text));
    return isObject(value) ? value : {};
  } catch {
    // Nested deeply enough to overflow the stack.
    return {};
  }
}

/** The value at `path`. Of two equal keys the last counts, as it does for `JSON.parse`. */
export function nodeAt(text: string, path: JsonPath): Node | undefined {
  return path.reduce(findChild, parseTree(withoutBom(text)));
}

function findChild(node: Node | undefined, step: string | number): Node | undefined {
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

/** Removes a property or a list item, with its comma. Unlike the library's own removal, it keeps every comment. */
export function removeMember(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = findCommaAfter(text, member) ?? (previous && findCommaAfter(text, previous));
  const sliceWithoutComma = (start: number, end: number) =>
    comma !== undefined && comma >= start && comma < end
      ? text.slice(start, comma) + text.slice(comma + 1, end)
      : text.slice(start, end);
  const head = sliceWithoutComma(0, member.offset);
  const tail = sliceWithoutComma(endOf(member), text.length);

  const endsLine = /^[ \t]*\r?\n/.test(tail);
  if (endsLine) return head.replace(/(?:\r?\n)?[ \t]*$/, '') + tail;
  // Joining two lines could turn code into a comment, or give a comment to the wrong member.
  const touchesComment = /^\s*\//.test(tail) || (previous && head.slice(endOf(previous)).includes('/'));
  return previous && !touchesComment ? head.trimEnd() + tail : head + tail.trimStart();
}

function findCommaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

export function endOf(node: Node): number {
  return node.offset + node.length;
}

export function lineBreakOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

/** One step of indentation, as a text has it. */
export function indentUnitOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
}
