import * as z from 'zod/mini';

/** A setting with its default and the sentence that the docs, the JSON Schema and `config` show for it. */
export function field<T extends z.ZodMiniType>(
  schema: T,
  fallback: z.util.NoUndefined<z.output<T>>,
  description: string,
) {
  const setting = z._default(schema, fallback);
  z.globalRegistry.add(setting, {description});
  return setting;
}

/** A group of settings, which may be left out whole. An unknown key in it is reported, as it is likely a typo. */
export function section<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const group = z.strictObject(shape);
  return z.prefault(group, {} as z.util.NoUndefined<z.input<typeof group>>);
}

/** Marks a setting whose value is shown only when it is asked for by name. */
export function secret<T extends z.ZodMiniType>(setting: T): T {
  z.globalRegistry.add(setting, {...z.globalRegistry.get(setting), writeOnly: true});
  return setting;
}

/** The contents of `config.json`. `settings/model/schema.ts` adds the fields, so that `core` imports no feature. */
export interface Settings {}
