import fs from 'node:fs';
import path from 'node:path';
import type {EndedRun, RunDetails} from '../../../core/closed-session.ts';
import type {ReadContext} from '../../../store/reader.ts';
import type {Cleanup} from '../../../store/stored-text.ts';
import {listOpenFiles, livenessOf, type ProcessRef} from '../../../system/process/index.ts';
import {pickFlags, readLaunchArguments} from '../../shared/launch-flags.ts';
import {findRollout} from '../rollout/file.ts';
import {eventFiles, type HookEvents, requestFiles, snapshotFiles} from '../state/records.ts';
import {type SessionRow, toRow} from '../state/session.ts';
import {readTitles} from '../state/titles.ts';
import {REPEATED_FLAGS} from './flags.ts';

const isSameProcess = (a: ProcessRef, b: ProcessRef | undefined) => a.pid === b?.pid && a.start === b.start;

/**
 * Stores how each session's terminal was started, once. No hook can: under the daemon a hook does not know the terminal,
 * and a resumed session runs no hook until its first prompt.
 */
export function findNewLaunches(rows: SessionRow[], {reader}: ReadContext): Cleanup[] {
  return rows.flatMap(({tree: {id, codex, snapshot, configDir}, session: {cwd, pid}}) => {
    const terminal = codex.mode === 'terminal' ? codex.process : snapshot?.terminal?.process;
    if (!terminal || pid === null || cwd === '') return [];
    const known = eventFiles.read(id, reader)?.launch?.terminal;
    // Off Linux, two references to one process can have different start times.
    if (known?.pid === terminal.pid && reader.liveness(known) !== 'dead') return [];
    return () => {
      const atMs = Date.now();
      const flags = pickFlags(readLaunchArguments(pid), REPEATED_FLAGS, cwd);
      const tempLock = listOpenFiles(pid).paths.find((file) => /\/codex-arg0\w+\/\.lock$/.test(file));
      const tempDir = tempLock ? path.dirname(tempLock) : null;
      if (livenessOf(terminal) !== 'alive') return;
      eventFiles.report(id, {launch: {atMs, terminal, host: codex, configDir, cwd, flags, tempDir}});
    };
  });
}

type Run = NonNullable<ReturnType<typeof readRun>>;

/** The threads whose terminal has ended. */
export function findEndedRuns(context: ReadContext): EndedRun[] {
  const runs = [...eventFiles.readAll(context.reader)]
    .flatMap(([id, events]) => readRun(id, events) ?? [])
    .filter(({terminal}) => context.reader.liveness(terminal) === 'dead');
  // After `/new` or `/resume`, a terminal keeps the earlier thread open too.
  const wasLeft = (run: Run) =>
    runs.some(
      (other) =>
        !run.isTerminalUnknown &&
        isSameProcess(other.terminal, run.terminal) &&
        other.enteredAtMs > run.enteredAtMs,
    );
  return runs.map((run) => ({
    agent: 'codex',
    conversationId: run.id,
    runAtMs: run.atMs,
    aliveAtMs: Math.max(run.atMs, run.events.origin?.atMs ?? 0),
    ending: wasLeft(run) || hasQuit(run, context) ? 'exit' : 'abrupt',
    describe: () => describeRun(run, {...context, statesOnly: false}),
  }));
}

/** A thread's latest run. If its terminal was never found, the daemon stands in for the terminal. */
function readRun(id: string, events: HookEvents) {
  const {launch, origin, prompt} = events;
  const enteredAtMs = Math.max(launch?.atMs ?? 0, prompt?.atMs ?? 0);
  const isOutdated =
    !!launch &&
    !!origin &&
    origin.atMs > launch.atMs &&
    origin.host.process?.pid !== launch.host.process?.pid;
  // The daemon can be replaced under a running terminal.
  if (launch && !(isOutdated && origin.host.mode === 'terminal'))
    return {...launch, id, events, enteredAtMs, isTerminalUnknown: false};
  if (!origin?.host.process || !['terminal', 'daemon'].includes(origin.host.mode)) return undefined;
  const {atMs, host, home: configDir, cwd} = origin;
  const guessed = {atMs, host, configDir, cwd, terminal: origin.host.process, flags: [], tempDir: null};
  return {...guessed, id, events, enteredAtMs, isTerminalUnknown: host.mode === 'daemon'};
}

/**
 * Under the daemon, SessionEnd comes a minute later however the terminal ended. But a terminal removes its temporary
 * folder only when it quits. The next start of Codex removes the folders that were left, so a missing folder proves
 * nothing once the daemon has died too.
 */
function hasQuit({atMs, host, tempDir, events}: Run, {reader}: ReadContext): boolean {
  const hasEnded = (events.end?.atMs ?? 0) >= atMs;
  if (host.mode === 'terminal' && hasEnded) return true;
  if (tempDir !== null && fs.existsSync(tempDir)) return false;
  return hasEnded || (!!host.process && reader.liveness(host.process) === 'alive');
}

function describeRun(run: Run, context: ReadContext): RunDetails | undefined {
  const {id, configDir, events, flags} = run;
  const {reader} = context;
  const rollout = events.origin?.rollout ?? findRollout(configDir, id, reader);
  if (!rollout || !fs.existsSync(rollout)) return undefined;
  const requests = [...requestFiles.readAll(reader).values()].filter(({threadId}) => threadId === id);
  const snapshot = snapshotFiles.read(id, reader);
  const thread = {id, configDir, codex: run.host, openedAtMs: 0, rollout, events, requests, snapshot};
  const {state, cwd} = toRow(
    {...thread, isConnected: false, isOrphaned: false, subagents: []},
    context,
  ).session;
  const title = readTitles(configDir, reader)?.get(id)?.title ?? null;
  return {agent: 'codex', conversationId: id, configDir, cwd: cwd || run.cwd, title, state, flags};
}
