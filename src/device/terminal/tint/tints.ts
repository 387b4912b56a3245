import * as z from 'zod/mini';
import {digest} from '../../../core/text.ts';
import {defineRecords} from '../../../store/records.ts';
import {livenessOf, type ProcessRef, processRef, processRefSchema} from '../../../system/process/index.ts';
import type {Run} from '../../../system/run.ts';
import {applyStroke, type Coat, type Shade, strokeSchema} from './targets.ts';
import {leaderOf, inspectTerminal, type TerminalRef} from '../process.ts';
import {terminalOf} from '../terminals.ts';
import {tmuxCoats} from '../tmux/tint.ts';
import {paneOf} from '../tmux/tmux.ts';

/** Ttys and pane ids are reused, so a coat is the same only while its `holder`, a shell or a tmux server, lives. */
export interface Surface extends Coat {
  holder: ProcessRef;
}

const tintSchema = z.object({holder: processRefSchema, original: strokeSchema});

/** A surface that has our colour, and how it gets its own back. */
export type Tint = z.infer<typeof tintSchema>;

/** By surface. Written before the paint, so that whoever comes after a crash can undo it. */
export const tints = defineRecords('tints', tintSchema);

/** What can take a colour at this spot. Nothing does in a terminal that we do not know. */
export async function surfacesOf(spot: TerminalRef, ask: Run): Promise<Surface[]> {
  const seat = await inspectTerminal(spot, ask);
  const pane = await paneOf(seat, ask);
  const {tty} = seat;
  const coats = pane ? tmuxCoats(pane) : tty && terminalOf(seat)?.coats?.({...seat, tty});
  const pid = pane?.serverPid ?? leaderOf(seat)?.pid;
  if (!coats || !pid) return [];
  return coats.map((coat) => ({...coat, key: digest(`${pid} ${coat.key}`), holder: processRef(pid)}));
}

/** Colours a surface. `tint` is what an earlier call gave for it, if it has our colour already. */
export async function paint(surface: Surface, shade: Shade, tint: Tint | undefined): Promise<Tint> {
  const undo = tint ?? {holder: surface.holder, original: await surface.original()};
  tints.write(surface.key, undo);
  await applyStroke(surface.paint(shade));
  return undo;
}

/** Gives a surface its own colour back, if it still exists. */
export async function restore(key: string, {holder, original}: Tint): Promise<void> {
  if (livenessOf(holder) === 'alive') await applyStroke(original);
  tints.remove(key);
}

/** Gives every tinted tab and pane its own colour back, whichever process painted it. */
export async function restoreTints(): Promise<void> {
  for (const [key, tint] of tints.readAll()) await restore(key, tint);
}
