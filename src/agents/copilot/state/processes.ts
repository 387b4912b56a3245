// Finds Copilot's processes from the files that they name after their pids.
import fs from 'node:fs';
import path from 'node:path';
import {pickTerminalEnv, TERMINAL_VARIABLES, type TerminalEnv} from '../../../core/terminal-location.ts';
import type {Reader} from '../../../store/reader.ts';
import {listFolder} from '../../../system/files.ts';
import {
  describeTerminalProcess,
  findWriterOf,
  livenessOf,
  type ProcessRef,
  readCommandLine,
  readInteractiveCwd,
} from '../../../system/process/index.ts';
import {readTail, type Tail, type TailFold} from '../../../system/tail.ts';
import {readLaunchArguments} from '../../shared/launch-flags.ts';
import {runsSubcommand} from '../../shared/starting.ts';

/** The subcommands that open no session. */
const SUBCOMMANDS =
  'app completion config help instruction login lsp mcp memories plugin sandbox sessions skill update version'.split(
    ' ',
  );

export const LOCK_NAME = /^inuse\.(\d+)\.lock$/;

export interface CopilotProcess {
  ref: ProcessRef;
  /** `other` is a subcommand, or a server for an editor or a program. */
  mode: 'terminal' | 'headless' | 'other';
  args: string[];
  terminal: TerminalEnv;
}

/** A log or a lock. `owner` is undefined when the process had ended before the file was first seen. */
interface OwnedFile {
  file: string;
  createdAtMs: number;
  owner: CopilotProcess | undefined;
}

export type LiveFile = OwnedFile & {owner: CopilotProcess};

/** A loader for a folder's files whose names match `pattern`, which captures the pid. It inspects each file once. */
function defineOwnedFiles(pattern: RegExp) {
  return (folder: string, previous = new Map<string, OwnedFile>()) => {
    const files = new Map<string, OwnedFile>();
    for (const name of listFolder(folder)) {
      const pid = Number(pattern.exec(name)?.[1]);
      if (pid > 0) files.set(name, previous.get(name) ?? inspectFile(path.join(folder, name), pid));
    }
    return files;
  };
}

const loadLogs = defineOwnedFiles(/^process-\d+-(\d+)\.log$/);
const loadLocks = defineOwnedFiles(LOCK_NAME);

/** By pid. A process has a log and several locks, and off Linux each inspection runs `ps` and `lsof`. */
const inspected = new Map<number, CopilotProcess>();

function inspectFile(file: string, pid: number): OwnedFile {
  const createdAtMs = fs.statSync(file, {throwIfNoEntry: false})?.mtimeMs ?? 0;
  // A process keeps its log open, and a `.hold` file beside its lock.
  const ref = findWriterOf(file.replace(/\.lock$/, '.hold'), pid, createdAtMs);
  if (!ref) return {file, createdAtMs, owner: undefined};
  for (const [knownPid, known] of inspected)
    if (livenessOf(known.ref) !== 'alive') inspected.delete(knownPid);
  const owner = inspected.get(pid) ?? inspectProcess(ref);
  if (owner) inspected.set(pid, owner);
  return {file, createdAtMs, owner};
}

function inspectProcess(ref: ProcessRef): CopilotProcess | undefined {
  // A container that shares the folder writes pids that mean nothing here.
  if (process.platform !== 'win32' && !/copilot/i.test(readCommandLine(ref.pid))) return undefined;
  const args = readLaunchArguments(ref.pid);
  const found = describeTerminalProcess(ref.pid, TERMINAL_VARIABLES);
  // Only Linux can tell that the prompt is piped in, and Windows cannot tell whether there is a terminal.
  const hasTerminal =
    process.platform === 'linux' ? !!readInteractiveCwd(ref.pid) : !!found || process.platform === 'win32';
  return {ref, mode: parseMode(args, hasTerminal), args, terminal: pickTerminalEnv(found?.env ?? {})};
}

export function parseMode(args: string[], hasTerminal: boolean): CopilotProcess['mode'] {
  // The first of these decides, since a later one may be a word of the prompt.
  const flag = args.find((arg) =>
    /^(?:-s?[pi]|--(?:prompt|interactive|acp|server|headless)(?:=|$))/.test(arg),
  );
  if (flag && /^(?:-s?p|--prompt)/.test(flag)) return 'headless';
  if (flag ? /^--(?:acp|server|headless)/.test(flag) : runsSubcommand(args, SUBCOMMANDS)) return 'other';
  return hasTerminal ? 'terminal' : 'headless';
}

function keepLive(files: Map<string, OwnedFile> | undefined, reader: Reader): LiveFile[] {
  return [...(files?.values() ?? [])].filter(
    (each): each is LiveFile => !!each.owner && reader.liveness(each.owner.ref) === 'alive',
  );
}

/** The logs of the running processes. Copilot removes old logs as it starts, so the folder stays small. */
export function listLiveLogs(configDir: string, reader: Reader): LiveFile[] {
  const folder = path.join(configDir, 'logs');
  return reader.list(folder).length === 0 ? [] : keepLive(reader.read(folder, loadLogs), reader);
}

/** The locks that running processes have on a session, the newest first. A killed process leaves its lock behind. */
export function listLiveLocks(folder: string, reader: Reader): LiveFile[] {
  const locks = reader.list(folder).length === 0 ? [] : keepLive(reader.read(folder, loadLocks), reader);
  return locks.sort((a, b) => b.createdAtMs - a.createdAtMs);
}

/** By session that a terminal has shown: when the user switched away from it, or Infinity while it is in front. */
export type ShownSessions = Map<string, number>;

const shownFold: TailFold<ShownSessions> = {
  start: () => new Map(),
  step(shown, line) {
    const [, time = '', action, id] =
      /^(\S+) \[INFO] (Registering|Unregistering) foreground session: ([\w-]+)/.exec(
        line.toString('latin1', 0, 200),
      ) ?? [];
    return id ? shown.set(id, action === 'Registering' ? Infinity : Date.parse(time)) : shown;
  },
  isEnough: (shown) => shown.size > 0,
};

const loadShown = (file: string, previous: Tail<ShownSessions> | undefined) =>
  readTail(file, previous, shownFold);

export function readShownSessions(log: string, reader: Reader): ShownSessions {
  return reader.read(log, loadShown)?.state ?? new Map();
}
