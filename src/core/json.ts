import type * as z from 'zod/mini';

/** The value in `text`, or undefined when it is no JSON or has another shape. */
export function parseJson<T>(text: string, schema: z.ZodMiniType<T>): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}
