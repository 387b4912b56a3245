import {applyEdits, createScanner, modify, stripComments} from 'jsonc-parser';
import {UserError} from '../../core/errors.ts';
import {endOf, indentUnitOf, lineBreakOf, nodeAt, readLenientJson, sourceAt} from '../../core/json-text.ts';
import {isObject} from '../../core/json.ts';
import {startsWith, valueUnder} from './catalog.ts';
import {findSettingErrors} from './problems.ts';
import {newerVersionProblem} from './interpret.ts';

/** The text of a settings file with one key set, or removed for undefined. Every comment stays. */
export function withSetting(file: string, text: string, key: string[], value: unknown): string {
  const data = readLenientJson(file, text);
  const tooNew = newerVersionProblem(file, data);
  if (tooNew) throw new UserError(tooNew);
  if (value === undefined) return withoutKey(text, key);

  for (let end = 1; end < key.length; end++) {
    const section = valueUnder(data, key.slice(0, end));
    if (section === undefined || isObject(section)) continue;
    throw new UserError(`${file}: "${key.slice(0, end).join('.')}" must be an object. Unset it first.`);
  }
  const edited = withKey(text, key, value);
  const result = readLenientJson(file, edited);
  const error = findSettingErrors(result).find(
    (found) => startsWith(found.key, key) || startsWith(key, found.key),
  );
  if (error) throw new UserError(error.describe());
  // Such as "__proto__", which no object keeps.
  if (valueUnder(result, key) === undefined) throw new UserError(`"${key.at(-1)}" cannot be used as a name.`);
  return edited;
}

function withKey(text: string, key: string[], value: unknown): string {
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const [eol, unit] = [lineBreakOf(text), indentUnitOf(text)];
  const body = text.slice(bom.length) + (nodeAt(text, []) ? '' : `${text.trim() && eol}{}${eol}`);
  const edits = modify(body, key, value, {
    formattingOptions: {insertSpaces: unit !== '\t', tabSize: unit.length, eol},
    // A key added last would come between the one before it and that one's comment.
    getInsertionIndex: (keys) => (stripComments(body) === body ? keys.length : 0),
  });
  return bom + applyEdits(body, edits);
}

/** The library's own removal also removes the comments of neighbouring keys. */
function withoutKey(text: string, key: string[]): string {
  const property = nodeAt(text, key)?.parent;
  const siblings = property?.parent?.children;
  if (!property || !siblings) return text;
  const before = siblings[siblings.indexOf(property) - 1];
  const comma = commaAfter(text, endOf(property)) ?? (before && commaAfter(text, endOf(before)));
  const rest = comma === undefined ? text : text.slice(0, comma) + text.slice(comma + 1);
  const start = property.offset - (comma !== undefined && comma < property.offset ? 1 : 0);
  const [head, tail] = [rest.slice(0, start), rest.slice(start + property.length)];
  const edited = (/^[ \t]*\r?\n/.test(tail) ? head.replace(/(?:\r?\n)?[ \t]*$/, '') : head) + tail;

  const section = key.slice(0, -1);
  const emptied = section.length > 0 && /^\{\s*\}$/.test(sourceAt(edited, section) ?? '');
  return emptied ? withoutKey(edited, section) : edited;
}

function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}
