import path from 'node:path';
import {TERMINAL_VARIABLES} from '../../../core/terminal-location.ts';
import {
  describeTerminalProcess,
  findPids,
  type ForegroundProcess,
  listOpenFiles,
  livenessOf,
} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {isSlowToStart, runsSubcommand} from '../../shared/starting.ts';
import {info} from '../info.ts';

/** The subcommands that can keep running in a terminal. None of them opens a session there. */
const SUBCOMMANDS =
  'agents app app-server cloud debug doctor e exec exec-server login mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control review sandbox update'.split(
    ' ',
  );

/**
 * No file may change when a terminal joins a thread that is already open, so a `starting` row is checked again. The
 * checks get rarer as the row ages, since each one reads the whole board.
 */
const RECHECK_MS = {min: 10_000, max: 120_000};
/** Off Linux each check runs `lsof`. */
const MIN_CHECK_INTERVAL_MS = process.platform === 'linux' ? 0 : RECHECK_MS.min;

/** A Codex terminal. A live reader keeps the same object for the process's life, and it remembers what was found. */
interface Candidate extends ForegroundProcess {
  hasStarted: boolean;
  checkedAtMs: number;
}

/**
 * The terminals that use this config folder and have never shown a thread. Each Codex process makes a
 * folder in `tmp/arg0*` as it starts, so processes are listed only when that changes.
 */
export function findStarting(configDir: string, reportedPids: Set<number | null>, context: ReadContext) {
  const {reader} = context;
  const name = reader.list(path.join(configDir, 'tmp')).find((each) => each.startsWith('arg0'));
  const folder = name && path.join(configDir, 'tmp', name);
  if (!folder || reader.list(folder).length === 0) return [];
  return (reader.read(folder, listCandidates) ?? []).filter((candidate) => {
    candidate.hasStarted ||= reportedPids.has(candidate.ref.pid);
    if (candidate.hasStarted) return false;
    return isSlowToStart(candidate, info, configDir, context) && !hasOpenedThread(candidate, context);
  });
}

function listCandidates(_folder: string, previous: Candidate[] = []): Candidate[] {
  return findPids('codex').flatMap((pid) => {
    const known = previous.find(({ref}) => ref.pid === pid && livenessOf(ref) === 'alive');
    if (known) return known;
    const found = describeTerminalProcess(pid, [...TERMINAL_VARIABLES, 'HOME', 'CODEX_HOME']);
    return found && opensSession(found.args) ? {...found, hasStarted: false, checkedAtMs: 0} : [];
  });
}

/** Codex's helpers have names such as `codex-linux-sandbox`. A release archive names Codex itself after its target. */
function opensSession([program = '', ...args]: string[]): boolean {
  const isCodex = /(?:^|\/)codex(?:-(?:x86_64|aarch64)-[^/]+)?$/.test(program);
  const runsElsewhere = args.some((arg) => /^--(?:remote|cloud)(?:=|$)/.test(arg));
  return isCodex && !runsElsewhere && !runsSubcommand(args, SUBCOMMANDS);
}

/** A terminal with a thread listens on a port for the daemon or, without the daemon, holds the thread's lock. */
function hasOpenedThread(candidate: Candidate, {reader, nowMs}: ReadContext): boolean {
  const mayCheck = Math.abs(nowMs - candidate.checkedAtMs) >= MIN_CHECK_INTERVAL_MS;
  if (mayCheck) {
    const {paths, listensOnTcp} = listOpenFiles(candidate.ref.pid);
    candidate.hasStarted = listensOnTcp || paths.some((file) => file.includes('/thread-writer-locks/'));
    candidate.checkedAtMs = nowMs;
  }
  const ageMs = mayCheck ? nowMs - candidate.startedAtMs : 0;
  const delayMs = Math.min(Math.max(ageMs, RECHECK_MS.min), RECHECK_MS.max);
  if (!candidate.hasStarted) reader.wakeAt(candidate.checkedAtMs + delayMs);
  return candidate.hasStarted;
}
