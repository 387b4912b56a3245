import fs from 'node:fs';
import {pickTerminalEnv, type Place, TERMINAL_VARIABLES, type TerminalEnv} from '../../core/place.ts';
import type {Session} from '../../core/session.ts';
import {boards} from '../../store/presence.ts';
import {terminalEnvOf} from '../../system/environ.ts';
import {livenessOf, readStat} from '../../system/process.ts';
import type {Run} from '../../system/run.ts';

/** A process in a terminal of this machine: an agent, a board, or a multiplexer's client. */
export interface Seat {
  env: TerminalEnv;
  /** Such as /dev/pts/3. */
  tty: string | null;
  /** The process and its ancestors, the nearest first. Empty when they are not known, as on Windows. */
  lineage: Process[];
}

interface Process {
  pid: number;
  parent: number;
  tty: string | null;
}

export type Spot = Pick<Place, 'env' | 'pid'>;

const MAX_ANCESTORS = 64;

/** The session's terminal, if that is on this machine. Another host's pid and variables mean nothing here. */
export function localSpot({host, place}: Session): Spot | null {
  return host === null && place && !place.attach ? place : null;
}

/** Each open board, and whether its terminal has told it that it has focus. */
export function boardSpots(): (Spot & {focused: boolean})[] {
  return [...boards.readAll().values()]
    .filter((board) => livenessOf(board.process) === 'alive')
    .map(({process, env, focused}) => ({pid: process.pid, env: pickTerminalEnv(env), focused}));
}

/** The terminals of these sessions and of all open boards. */
export function allSpots(sessions: Session[]): Spot[] {
  return [...sessions.flatMap((session) => localSpot(session) ?? []), ...boardSpots()];
}

/** Looks up the terminal device and the ancestors of a process. */
export async function seatOf({env, pid}: Spot, ask: Run): Promise<Seat> {
  const lineage: Process[] = [];
  for (let next = pid ?? 0; next > 0 && lineage.length < MAX_ANCESTORS;) {
    const found = process.platform === 'linux' ? readLinuxProcess(next) : await askPs(next, ask);
    if (!found) break;
    lineage.push(found);
    next = found.parent;
  }
  return {env, tty: lineage[0]?.tty ?? null, lineage};
}

/** The seat of a process that no hook has described, such as a tmux client. */
export async function seatOfProcess(pid: number, ask: Run): Promise<Seat> {
  if (process.platform === 'linux') return seatOf({pid, env: terminalEnvOf(pid)}, ask);
  // `ps` joins the variables with spaces, so a value ends where the next name starts.
  const {stdout} = await ask('ps', ['-Eww', '-o', 'command=', '-p', String(pid)]);
  const valueOf = (name: string) => new RegExp(` ${name}=(.*?)(?= \\w+=|$)`).exec(stdout)?.[1];
  const env = pickTerminalEnv(Object.fromEntries(TERMINAL_VARIABLES.map((name) => [name, valueOf(name)])));
  return seatOf({pid, env}, ask);
}

/** Whether that process is the seat's own, or one of its ancestors. */
export function descendsFrom({lineage}: Seat, pid: number | null): boolean {
  return lineage.some((ancestor) => ancestor.pid === pid);
}

/** Writes in one call, so that the text cannot be split by the agent's own output. False when that failed. */
export function writeToTty(tty: string, text: string): boolean {
  const {O_WRONLY, O_NOCTTY, O_NONBLOCK} = fs.constants;
  let file: number | undefined;
  try {
    // Without O_NONBLOCK, a terminal stopped by Ctrl-S or by a dead SSH link would hang us.
    file = fs.openSync(tty, O_WRONLY | O_NOCTTY | O_NONBLOCK);
    return fs.writeSync(file, text) > 0;
  } catch {
    return false;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

function readLinuxProcess(pid: number): Process | undefined {
  const stat = readStat(pid);
  if (!stat) return undefined;
  const device = Number(stat[4]);
  const isPseudoTerminal = ((device >> 8) & 0xfff) === 136;
  const minor = (device & 0xff) | ((device >>> 12) & 0xfff00);
  return {pid, parent: Number(stat[1]), tty: isPseudoTerminal ? `/dev/pts/${minor}` : null};
}

async function askPs(pid: number, ask: Run): Promise<Process | undefined> {
  if (process.platform === 'win32') return undefined;
  const {stdout} = await ask('ps', ['-axo', 'pid=,ppid=,tty=']);
  const [, parent, tty] = new RegExp(`^ *${pid} +(\\d+) +(\\S+)`, 'm').exec(stdout) ?? [];
  return tty ? {pid, parent: Number(parent), tty: tty.startsWith('?') ? null : `/dev/${tty}`} : undefined;
}
