import * as z from 'zod/mini';
import {isObject} from '../../core/json.ts';
import {settingsSchema} from './schema.ts';

/** One setting, as `config`, the docs and the messages name it. */
export interface Setting {
  /** Such as "alerts.events.compaction". */
  name: string;
  key: string[];
  description: string;
  fallback: unknown;
  /** The words that it can be, when it is one of a few. */
  choices: string[];
  isSecret: boolean;
  /** Its value is a table whose keys the user chooses. */
  isTable: boolean;
}

/** Every setting, in the order of the schema. */
export function listSettings(schema: z.core.$ZodType = settingsSchema, key: string[] = []): Setting[] {
  const {def} = (schema as z.core.$ZodTypes)._zod;
  if (def.type === 'lazy') return listSettings((schema as z.core.$ZodLazy)._zod.innerType, key);
  if (def.type === 'prefault') return listSettings(def.innerType, key);
  if (def.type === 'object') {
    return Object.entries(def.shape).flatMap(([name, inner]) => listSettings(inner, [...key, name]));
  }
  if (def.type !== 'default') return [];
  const {description = '', writeOnly} = z.globalRegistry.get(schema) ?? {};
  const inner = (def.innerType as z.core.$ZodTypes)._zod.def;
  const choices = inner.type === 'enum' ? Object.values(inner.entries).map(String) : [];
  const isTable = inner.type === 'record';
  const name = key.join('.');
  return [{name, key, description, fallback: def.defaultValue, choices, isSecret: !!writeOnly, isTable}];
}

/** Whether `key` is `prefix` or lies under it. */
export function startsWith(key: readonly PropertyKey[], prefix: readonly PropertyKey[]): boolean {
  return prefix.every((step, index) => key[index] === step);
}

/** The value under `key`, if there is one. */
export function valueUnder(data: unknown, key: string[]): unknown {
  return key.reduce(
    (inner, step) => (isObject(inner) && Object.hasOwn(inner, step) ? inner[step] : undefined),
    data,
  );
}

/** The setting or section that a mistyped name most likely means. */
export function nearestName(typed: string): string | undefined {
  const names = listSettings().flatMap(({key}) => key.map((_, end) => key.slice(0, end + 1).join('.')));
  const wanted = typed.slice(0, 80).toLowerCase();
  const lastStep = `.${wanted.split('.').at(-1)}`;
  const [best] = names
    .map((name) => ({name, edits: editDistance(name.toLowerCase(), wanted)}))
    .sort((a, b) => a.edits - b.edits);
  if (best && best.edits <= 2) return best.name;
  const misplaced = new Set(names.filter((name) => `.${name.toLowerCase()}`.endsWith(lastStep)));
  return misplaced.size === 1 ? [...misplaced][0] : undefined;
}

function editDistance(a: string, b: string): number {
  let row = Array.from({length: b.length + 1}, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replaced = (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replaced, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
