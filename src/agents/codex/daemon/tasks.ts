import {messageOf} from '../../../core/errors.ts';
import {log} from '../../../store/log.ts';
import type {Reader} from '../../../store/reader.ts';
import {readSettings} from '../../../settings/read.ts';
import type {ReadContext} from '../../agent.ts';

/** A job of the link. `update` runs in each pass, and a change to anything that it reads starts another. */
export interface Chore {
  update(look: ReadContext): void;
  stop(): void;
}

let lastFault = '';

/** The look for one pass of the link. */
export function lookWith(reader: Reader): ReadContext {
  return {reader, nowMs: Date.now(), settings: readSettings(reader).settings, statesOnly: false};
}

/** Runs a step that a full or read-only disk can fail, and that must not end the link. */
export function tolerate<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch (error) {
    if (lastFault !== messageOf(error)) log('fault', `Codex link: ${messageOf(error)}`);
    lastFault = messageOf(error);
    return undefined;
  }
}
