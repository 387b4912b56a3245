import type * as z from 'zod/mini';

/** The value in `text`, or undefined when it is no JSON or has another shape. */
export function parseJson<T>(text: string, schema: z.ZodMiniType<T>): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * The named fields of an object that hold text; any other reads as missing. For hooks, where building a schema would
 * cost more than all their own work.
 */
export function pickTexts<Name extends string>(
  value: unknown,
  names: readonly Name[],
): {[Key in Name]?: string} {
  const texts: {[Key in Name]?: string} = {};
  for (const name of names) if (isObject(value) && typeof value[name] === 'string') texts[name] = value[name];
  return texts;
}

/** Whether two values have the same JSON text. The order of their keys counts. */
export function isSameJson(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
