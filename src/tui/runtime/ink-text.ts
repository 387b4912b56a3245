// The build gives these to Ink and its libraries, in place of `string-width` and `Intl.Segmenter`. Loading the real
// ones costs as much as all the rest of Ink, and most lines hold only characters that take one cell.
import {isNarrow, widthOf} from '../../core/terminal-text/width.ts';

// oxlint-disable-next-line no-control-regex -- Styles start with the escape character.
const STYLES = /\u001B\[[\d;]*m/g;

/** @public */
export default function stringWidth(text: string): number {
  return widthOf(text.replace(STYLES, ''));
}

let segmenter: Intl.Segmenter | undefined;

/**
 * Splits text into graphemes, like `Intl.Segmenter`.
 * @public
 */
export class GraphemeSegmenter {
  segment(
    input: string,
  ): Iterable<Intl.SegmentData> & {containing(index: number): Intl.SegmentData | undefined} {
    if (!isNarrow(input.replaceAll('\u001B', '').replaceAll('\n', '')))
      return (segmenter ??= new Intl.Segmenter()).segment(input);
    const segments = input.split('').map((segment, index) => ({segment, index, input}));
    return Object.assign(segments, {containing: (index: number) => segments[index]});
  }
}

let latestFrame = new Map<string, unknown>();

/**
 * Ink makes a cache of parsed lines for each frame. This one also finds the previous frame's lines, since few change.
 * @public
 */
export class FrameCache {
  readonly #previous = latestFrame;
  readonly #current = (latestFrame = new Map<string, unknown>());

  get(line: string): unknown {
    const parsed = this.#current.get(line) ?? this.#previous.get(line);
    if (parsed) this.set(line, parsed);
    return parsed;
  }

  set(line: string, parsed: unknown): void {
    this.#current.set(line, parsed);
  }
}
