// A schema for each line would cost as much as the rest of a scan, so parsers check each value as they read it.

/** The object on a transcript's line, or undefined when it holds none. */
export function parseObject(line: string): object | undefined {
  try {
    const value: unknown = JSON.parse(line.trimStart());
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A token count from a transcript: 0 for anything that is none. */
export function readCount(value: unknown): number {
  return typeof value === 'number' && value > 0 && value < 2 ** 32 ? Math.floor(value) : 0;
}

/** A text from a transcript: empty for anything that is none. */
export function readString(value: unknown): string {
  return typeof value === 'string' ? value.slice(0, 4096) : '';
}
