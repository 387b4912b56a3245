import path from 'node:path';
import {type TerminalLocation, createLocation} from '../../../core/terminal-location.ts';
import type {AgentSession} from '../../../core/session.ts';
import type {Reader, ReadContext} from '../../../store/reader.ts';
import {toConfigDirEnv} from '../config-dirs.ts';
import {listTerminals, type CodexTerminal, readTerminal} from './process.ts';
import type {Thread} from './threads.ts';

type ThreadLocation = Pick<AgentSession, 'cwd' | 'pid' | 'location' | 'locationChoices'>;

/** Since when a thread of the daemon has had no terminal; null while it has one, or while that is not known. */
export function lostTerminalAt({snapshot}: Thread, {reader, nowMs}: ReadContext): number | null {
  const isGone = snapshot?.terminal && reader.liveness(snapshot.terminal.process) === 'dead';
  return snapshot?.terminalLostAtMs ?? (isGone ? nowMs : null);
}

/** Where a thread runs. A terminal is set only when it is certain. Otherwise the user gets a list of choices. */
export function locate(thread: Thread, knownCwd: string | undefined, context: ReadContext): ThreadLocation {
  const {codex, snapshot, events} = thread;
  const nowhere = {cwd: knownCwd ?? '', pid: null, location: null, locationChoices: []};
  if (codex.mode !== 'daemon') {
    if (codex.process && context.reader.liveness(codex.process) === 'foreign') return nowhere;
    const pid = codex.process?.pid ?? null;
    const found = events.origin || pid === null ? undefined : readTerminal(pid);
    const env = events.origin?.terminal ?? found?.env ?? {};
    return {...nowhere, cwd: knownCwd ?? found?.cwd ?? '', pid, location: createLocation(env, pid)};
  }

  const isLost = lostTerminalAt(thread, context) !== null;
  if (snapshot?.terminal && !isLost) {
    const {pid} = snapshot.terminal.process;
    return {...nowhere, pid, location: createLocation(snapshot.terminal.env, pid)};
  }
  if (isLost) return {...nowhere, location: toResumeLocation(thread, nowhere.cwd)};
  if (context.statesOnly) return nowhere;
  const terminals = readTerminals(thread.configDir, context.reader);
  const inFolder = terminals.filter(({cwd}) => cwd === knownCwd);
  const choices = inFolder.length > 0 ? inFolder : terminals;
  return {...nowhere, locationChoices: choices.map(({env, process: {pid}}) => createLocation(env, pid))};
}

function readTerminals(configDir: string, reader: Reader): CodexTerminal[] {
  // Each Codex process creates a folder here when it starts, and no other event announces a new process.
  const folder = path.join(configDir, 'tmp', 'arg0-linux');
  reader.list(folder);
  const terminals = reader.read(folder, listTerminals) ?? [];
  return terminals.filter((terminal) => reader.liveness(terminal.process) === 'alive');
}

/** Started in any other folder than the session's, Codex first asks which to use. */
function toResumeLocation({id, configDir}: Thread, cwd: string): TerminalLocation {
  const attach = {command: ['codex', 'resume', id, '--cd', cwd], env: toConfigDirEnv(configDir)};
  return {env: {}, pid: null, name: 'no terminal', attach};
}
