import type {Reader, ReadContext} from '../../../store/reader.ts';
import {readSettings} from '../../../settings/read.ts';

/** A background job. `update` runs on every tick, and a change to any file that it reads starts another tick. */
export interface SidecarTask {
  update(context: ReadContext): void;
  stop(): void;
}

export function createReadContext(reader: Reader): ReadContext {
  return {reader, nowMs: Date.now(), settings: readSettings(reader).settings, statesOnly: false};
}
