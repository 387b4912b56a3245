import type {ScreenLine} from '../../core/terminal-text/line.ts';

/** Lines that may be laid out only when `slice` asks for them. A plain array of lines is a `LineList` too. */
export interface LineList {
  readonly length: number;
  /** Neither bound may be negative. */
  slice(start: number, end: number): ScreenLine[];
}

/** The smaller of `limit` and the number of lines. Unlike `length`, it does not go through the text beyond `limit`. */
export function countLines(lines: LineList, limit: number): number {
  const reachesLimit = limit > 0 && limit < Infinity && lines.slice(limit - 1, limit).length > 0;
  return reachesLimit || limit <= 0 ? limit : Math.min(limit, lines.length);
}

/** Several lists, one after the other. Slicing reads no part beyond the end of the slice. */
export function concatLines(parts: LineList[]): LineList {
  let length: number | undefined;
  return {
    get length() {
      return (length ??= parts.reduce((sum, part) => sum + part.length, 0));
    },
    slice(start, end) {
      const taken: ScreenLine[][] = [];
      let [skip, wanted] = [start, end - start];
      for (const part of parts) {
        if (wanted <= 0) break;
        const lines = part.slice(skip, skip + wanted);
        taken.push(lines);
        wanted -= lines.length;
        skip = lines.length > 0 ? 0 : Math.max(0, skip - part.length);
      }
      return taken.flat();
    },
  };
}
