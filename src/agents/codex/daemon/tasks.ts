import type {Reader, ReadContext} from '../../../store/reader.ts';
import {readSettings} from '../../../settings/read.ts';

/** A job of the link. `update` runs in each pass, and a change to anything that it reads starts another. */
export interface Chore {
  update(look: ReadContext): void;
  stop(): void;
}

/** The look for one pass of the link. */
export function lookWith(reader: Reader): ReadContext {
  return {reader, nowMs: Date.now(), settings: readSettings(reader).settings, statesOnly: false};
}
