import * as z from 'zod/mini';
import {digest} from '../../../core/text.ts';
import {defineRecords} from '../../../store/records.ts';
import {livenessOf, type ProcessRef, processRef, processRefSchema} from '../../../system/process/index.ts';
import type {Run} from '../../../system/run.ts';
import {runTintCommand, type TintTarget, type TintColors, tintCommandSchema} from './targets.ts';
import {findLeader, inspectTerminal, type TerminalRef} from '../process.ts';
import {findTerminalApp} from '../apps/registry.ts';
import {tmuxTargets} from '../tmux/tint.ts';
import {findPane} from '../tmux/tmux.ts';
import {isTrusted} from '../../../store/trust.ts';
import {METHODS} from '../../methods.ts';

/** Ttys and pane ids are reused, so a target is the same only while its `owner`, a shell or a tmux server, lives. */
export interface OwnedTarget extends TintTarget {
  owner: ProcessRef;
}

// `holder` is the stored name of `OwnedTarget.owner`.
const tintSchema = z.object({holder: processRefSchema, original: tintCommandSchema});

/** A target that has our colour, and the command that restores its own. */
export type Tint = z.infer<typeof tintSchema>;

/** By the target's key. Written before the colour changes, so that the next process can restore it after a crash. */
export const tints = defineRecords('tints', tintSchema);

/** What can take a colour in this process's terminal. Nothing does in a terminal that we do not know. */
export async function findTintTargets(ref: TerminalRef, cachedRun: Run): Promise<OwnedTarget[]> {
  const terminal = await inspectTerminal(ref, cachedRun);
  const pane = await findPane(terminal, cachedRun);
  const {tty} = terminal;
  const targets = pane
    ? tmuxTargets(pane)
    : tty && findTerminalApp(terminal)?.tintTargets?.({...terminal, tty});
  const pid = pane?.serverPid ?? findLeader(terminal)?.pid;
  const app = pane ? {name: 'tmux'} : findTerminalApp(terminal);
  if (!targets || !pid || !isTrusted(METHODS.tint(app))) return [];
  return targets.map((target) => ({...target, key: digest(`${pid} ${target.key}`), owner: processRef(pid)}));
}

/** Colours a target. If the target has our colour already, `tint` is the result of the earlier call. */
export async function applyTint(target: OwnedTarget, colors: TintColors, tint?: Tint): Promise<Tint> {
  const undo = tint ?? {holder: target.owner, original: await target.original()};
  tints.write(target.key, undo);
  await runTintCommand(target.paint(colors));
  return undo;
}

/** Gives a target its own colour back, if it still exists. */
export async function restoreTint(key: string, {holder, original}: Tint): Promise<void> {
  if (livenessOf(holder) === 'alive') await runTintCommand(original);
  tints.remove(key);
}

/** Gives every tinted tab and pane its own colour back, whichever process painted it. */
export async function restoreTints(): Promise<void> {
  for (const [key, tint] of tints.readAll()) await restoreTint(key, tint);
}
