import {UserError} from '../../core/errors.ts';
import {MAX_STREAM_BYTES, MAX_STREAM_SIZE} from './protocol.ts';
import {createLineSplitter} from '../../core/text.ts';

/**
 * Gives a function that takes each piece of a stream as it arrives, and returns the lines which that completes.
 * It throws as soon as a line outgrows the limit, without waiting for its end.
 */
export function lineSplitter(): (piece: string) => string[] {
  return createLineSplitter(MAX_STREAM_BYTES, () => {
    throw new UserError(`A line of the stream is longer than the limit of ${MAX_STREAM_SIZE}.`);
  });
}
