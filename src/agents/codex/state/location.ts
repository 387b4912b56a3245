import path from 'node:path';
import {type TerminalLocation, createLocation} from '../../../core/terminal-location.ts';
import type {AgentSession} from '../../../core/session.ts';
import type {Reader, ReadContext} from '../../../store/reader.ts';
import {resolveConfigDir} from '../config-dirs.ts';
import {listTerminals, type Terminal, terminalAt} from './terminals.ts';
import type {Thread} from './threads.ts';

type Location = Pick<AgentSession, 'cwd' | 'pid' | 'location' | 'locationChoices'>;

/** Since when a thread of the daemon has had no terminal; null while it has one, or while that is not known. */
export function lostTerminalAt({mirror}: Thread, {reader, nowMs}: ReadContext): number | null {
  const isGone = mirror?.terminal && reader.liveness(mirror.terminal.process) === 'dead';
  return mirror?.terminalLostAtMs ?? (isGone ? nowMs : null);
}

/** Where a thread runs. A terminal is named only on proof: any other is a choice for the user. */
export function locate(thread: Thread, knownCwd: string | undefined, look: ReadContext): Location {
  const {host, mirror, facts} = thread;
  const nowhere = {cwd: knownCwd ?? '', pid: null, location: null, locationChoices: []};
  if (host.mode !== 'daemon') {
    if (host.process && look.reader.liveness(host.process) === 'foreign') return nowhere;
    const pid = host.process?.pid ?? null;
    const found = facts.origin || pid === null ? undefined : terminalAt(pid);
    const place = createLocation(facts.origin?.terminal ?? found?.env ?? {}, pid);
    return {...nowhere, cwd: knownCwd ?? found?.cwd ?? '', pid, location: place};
  }

  const isLost = lostTerminalAt(thread, look) !== null;
  if (mirror?.terminal && !isLost) {
    const {
      env,
      process: {pid},
    } = mirror.terminal;
    return {...nowhere, pid, location: createLocation(env, pid)};
  }
  if (isLost) return {...nowhere, location: resumePlace(thread, nowhere.cwd)};
  if (look.statesOnly) return nowhere;
  const terminals = readTerminals(thread.home, look.reader);
  const inFolder = terminals.filter(({cwd}) => cwd === knownCwd);
  const choices = inFolder.length > 0 ? inFolder : terminals;
  return {...nowhere, locationChoices: choices.map(({env, process: {pid}}) => createLocation(env, pid))};
}

function readTerminals(home: string, reader: Reader): Terminal[] {
  // Each Codex process makes a folder here as it starts, which is the only event that tells of a new one.
  const folder = path.join(home, 'tmp', 'arg0-linux');
  reader.list(folder);
  const terminals = reader.read(folder, listTerminals) ?? [];
  return terminals.filter(({process}) => reader.liveness(process) === 'alive');
}

/** Started in any other folder than the session's, Codex first asks which to use. */
function resumePlace({id, home}: Thread, cwd: string): TerminalLocation {
  const env: Record<string, string> = home === resolveConfigDir({}) ? {} : {CODEX_HOME: home};
  return {
    env: {},
    pid: null,
    name: 'no terminal',
    attach: {command: ['codex', 'resume', id, '--cd', cwd], env},
  };
}
