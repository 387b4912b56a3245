// @bundle resume-session
import fs from 'node:fs';
import path from 'node:path';
import {AGENT_INFOS, RESUMERS} from '../agents/registry.ts';
import type {ResumeTarget} from '../core/closed-session.ts';
import {messageOf, UserError} from '../core/errors.ts';
import {pickTerminalEnv} from '../core/terminal-location.ts';
import {cleanLine, shellQuote} from '../core/text.ts';
import {claimConversation, passClaim, releaseClaim} from '../sessions/closed/claim.ts';
import {readEntries} from '../sessions/closed/records.ts';
import {toClosedId} from '../sessions/model/closed-list.ts';
import type {JumpResult} from './jump.ts';
import type {AttachCommand} from './terminal/process.ts';
import {openWindow} from './terminal/tmux/new-window.ts';
import {findSocket} from './terminal/tmux/tmux.ts';

export interface ResumeResult extends JumpResult {
  /** Nothing was started, because the conversation is open or is being opened. */
  isOpen?: true;
  /** The message tells how the session's flags differ from its last run, so the user must get to read it. */
  hasNotes?: boolean;
}

/**
 * Opens a conversation again, in a new tmux window. Outside tmux, the caller runs the result's `attach` in its own
 * terminal. With `inBackground`, the new window is not selected. Never throws.
 */
export async function resumeSession(
  target: ResumeTarget,
  {inBackground = false} = {},
): Promise<ResumeResult> {
  try {
    return await resume(target, inBackground);
  } catch (error) {
    return {reached: 'none', message: cleanLine(`${target.label} was not resumed. ${messageOf(error)}`, 600)};
  }
}

async function resume(target: ResumeTarget, inBackground: boolean): Promise<ResumeResult> {
  const {label} = target;
  const {attach, note} = buildCommand(target);
  const socket = findSocket(pickTerminalEnv(process.env));
  if (!socket && !(process.stdin.isTTY && process.stdout.isTTY))
    throw new UserError('It needs a terminal. Run this command in one, or inside tmux.');

  const claim = claimConversation(target);
  if (claim === 'opening')
    return {reached: 'none', isOpen: true, message: `${label} is already being opened.`};
  if (claim !== 'claimed')
    return {reached: 'none', isOpen: true, message: `${label} is already open, as session ${claim.number}.`};
  const hasNotes = note !== '';
  if (!socket) return {reached: 'none', message: `Resuming ${label} here.${note}`, attach, hasNotes};

  const window = {name: cleanLine(path.basename(target.cwd), 40), isSelected: !inBackground};
  const pid = await openWindow(socket, attach, window).catch((error: unknown) => {
    releaseClaim(target);
    throw error;
  });
  passClaim(target, pid);
  return {reached: 'pane', message: `Resumed ${label} in a new tmux window.${note}`, hasNotes};
}

/** Throws when something is missing, since the agent might otherwise start a new conversation or work in another folder. */
function buildCommand(target: ResumeTarget): {attach: AttachCommand; note: string} {
  const {agent, conversationId, configDir, cwd} = target;
  const resumer = RESUMERS.find(({info}) => info.id === agent);
  if (!resumer) throw new UserError(`bellboard cannot resume sessions of ${agent}.`);
  const {name, command, configDirVariable} = resumer.info;
  if (!path.isAbsolute(cwd) || !fs.statSync(cwd, {throwIfNoEntry: false})?.isDirectory())
    throw new UserError(`Its folder ${shellQuote(cwd)} is missing. Restore the folder, and try again.`);
  const flags = readEntries().find(({id}) => id === toClosedId(target))?.details?.flags ?? [];
  const built = /^\w[\w-]*$/.test(conversationId) && resumer.buildCommand(target, flags);
  if (!built) throw new UserError(`${name} no longer has its transcript in ${configDir}.`);

  const note = built.notes.map((sentence) => ` ${cleanLine(sentence, 300)}`).join('');
  if (process.platform === 'win32')
    return {attach: {command: [command, ...built.args], env: built.env, cwd}, note};
  const program = findProgram(command);
  if (!program) throw new UserError(`\`${command}\` is not on the PATH. Add its folder, and try again.`);
  // This environment or tmux's may name another account's folder, or mark the process as another agent's child.
  const unset = [configDirVariable, ...AGENT_INFOS.flatMap(({markerVariables}) => markerVariables)]
    .filter((variable) => !(variable in built.env))
    .flatMap((variable) => ['-u', variable]);
  return {attach: {command: ['env', ...unset, program, ...built.args], env: built.env, cwd}, note};
}

function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, name)).find((file) => fs.existsSync(file));
}
