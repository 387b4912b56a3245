import {applyEdits, modify, stripComments} from 'jsonc-parser';
import {UserError} from '../../core/errors.ts';
import {
  indentUnitOf,
  lineBreakOf,
  nodeAt,
  readLenientJson,
  removeMember,
  sourceAt,
} from '../../core/json-text.ts';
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

function withoutKey(text: string, key: string[]): string {
  const property = nodeAt(text, key)?.parent;
  if (!property) return text;
  const edited = removeMember(text, property);
  const section = key.slice(0, -1);
  const emptied = section.length > 0 && /^\{\s*\}$/.test(sourceAt(edited, section) ?? '');
  return emptied ? withoutKey(edited, section) : edited;
}
