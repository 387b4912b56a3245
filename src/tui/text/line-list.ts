import type {Line} from './line.ts';

/** Lines that may be laid out only when `slice` asks for them. A plain array of lines is a `LineList` too. */
export interface LineList {
  readonly length: number;
  /** Neither bound may be negative. */
  slice(start: number, end: number): Line[];
}

/** Several lists, one after the other. Slicing reads no part beyond the end of the slice. */
export function concatLines(parts: LineList[]): LineList {
  let length: number | undefined;
  return {
    get length() {
      return (length ??= parts.reduce((sum, part) => sum + part.length, 0));
    },
    slice(start, end) {
      const taken: Line[][] = [];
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
