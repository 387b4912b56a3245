import * as z from 'zod/mini';
import {settingsSchema} from './schema.ts';

/** The JSON Schema of `config.json`, for editors. */
export function settingsJsonSchema(): string {
  const schema = z.toJSONSchema(settingsSchema, {io: 'input', target: 'draft-7'});
  return JSON.stringify(
    {...schema, title: 'bellboard settings', allowComments: true, allowTrailingCommas: true},
    null,
    2,
  );
}
