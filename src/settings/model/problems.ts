import type * as z from 'zod/mini';
import {isObject} from '../../core/json.ts';
import {cleanLine} from '../../core/text.ts';
import {listSettings, nearestName, startsWith, valueUnder} from './catalog.ts';
import {settingsSchema} from './schema.ts';

/** Something in the settings that cannot be used. */
export interface SettingError {
  /** What to leave out, so that all else still counts. */
  key: string[];
  /** The setting or section that the user was trying to set, if that is known. */
  meant: string[] | undefined;
  /** Key, value and remedy. Worked out on demand, as a file may hold thousands of errors. */
  describe(): string;
}

const TYPE_WORDS: Record<string, string> = {
  boolean: 'true or false, without quotes',
  string: 'text in double quotes',
  number: 'a number, without quotes',
  int: 'a whole number',
  array: 'a list, in [ ]',
  object: 'an object, in { }',
  record: 'an object, in { }',
};

// Enough for any file that a person typed; guessing at more would slow every hook.
const MAX_GUESSES = 50;

/** What to write instead of a value that a schema refused. */
export function remedyFor(issue: z.core.$ZodIssue): string {
  if (issue.message !== 'Invalid input') return issue.message;
  switch (issue.code) {
    case 'invalid_type':
      return `Use ${TYPE_WORDS[issue.expected] ?? issue.expected}.`;
    case 'invalid_value':
      return `Use ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}.`;
    case 'too_small':
      return `Use ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unitOf(issue.origin)}.`;
    case 'too_big':
      return `Use ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${unitOf(issue.origin)}.`;
    case 'unrecognized_keys':
      return `Remove "${issue.keys.join('" and "')}".`;
    case 'invalid_key':
      return issue.issues.map(remedyFor).join(' ');
    default:
      return 'See docs/settings.md for what it takes.';
  }
}

const unitOf = (origin: string) => ({string: ' characters', array: ' items'})[origin] ?? '';

/** Says that a name is no setting, and which one it may mean. */
export function describeUnknown(name: string): string {
  const nearest = nearestName(name);
  const problem = `"${cleanLine(name, 80)}" is not a setting.`;
  if (nearest === name) return `${problem} Write it as nested objects, one for each part of the name.`;
  return nearest ? `${problem} Did you mean "${nearest}"?` : `${problem} \`bellboard config\` lists them.`;
}

/** Every error in the content of a settings file. */
export function findSettingErrors(data: unknown): SettingError[] {
  const settings = listSettings();
  let guesses = 0;
  return (settingsSchema.safeParse(data).error?.issues ?? []).flatMap((issue): SettingError[] => {
    const path = issue.path.map(String);
    const setting = settings.find(({key}) => startsWith(path, key));
    if (!setting && issue.code === 'unrecognized_keys') {
      return issue.keys.map((step) => {
        const name = [...path, step].join('.');
        const meant = guesses++ < MAX_GUESSES ? nearestName(name)?.split('.') : undefined;
        return {key: [...path, step], meant, describe: () => describeUnknown(name)};
      });
    }
    // A bad entry of a table goes whole: what is left of it could mean something else.
    const key = setting ? path.slice(0, setting.key.length + (setting.isTable ? 1 : 0)) : path;
    const describe = () => {
      const isHidden = settings.some(
        (other) => other.isSecret && (other === setting || startsWith(other.key, key)),
      );
      const given = valueUnder(data, key);
      const value = isHidden ? 'not valid' : cleanLine(JSON.stringify(given) ?? 'missing', 60);
      const sentences = [
        `"${cleanLine(key.join('.'), 80)}" is ${value}.`,
        describeField(given, path[key.length]),
        remedyFor(issue),
        isUnparsedJson(given, issue) &&
          'It must be valid JSON, and in a shell it needs single quotes around it.',
      ];
      return sentences.filter(Boolean).join(' ');
    };
    return [{key, meant: key, describe}];
  });
}

/** Names the field that is wrong in an entry with several, such as a model's price. */
function describeField(entry: unknown, field: string | undefined): string | undefined {
  if (field === undefined || !isObject(entry)) return undefined;
  return `Its "${cleanLine(field, 40)}" is ${entry[field] === undefined ? 'missing' : 'not valid'}.`;
}

/** A shell turns `["banner"]` into `[banner]`, which `config set` then takes for text. */
function isUnparsedJson(value: unknown, issue: z.core.$ZodIssue): boolean {
  const needsJson = issue.code === 'invalid_type' && ['array', 'object', 'record'].includes(issue.expected);
  return needsJson && typeof value === 'string' && /^[[{]/.test(value);
}
