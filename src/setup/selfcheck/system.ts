// The checks that need no person: hooks, file events and process identity.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {HOUR_MS, SECOND_MS} from '../../core/time.ts';
import {readSettings} from '../../settings/read.ts';
import {watchWith} from '../../store/live-reader.ts';
import {statePath} from '../../store/paths.ts';
import {FILE_EVENTS, saveTrust} from '../../store/trust.ts';
import {makeFolder} from '../../system/files.ts';
import {FolderWatch} from '../../system/folder-watch.ts';
import {listAncestors, livenessOf, processRef} from '../../system/process/index.ts';
import {run} from '../../system/run.ts';
import {waitUntil} from '../../system/timing.ts';
import {findAgentConfigs} from '../agent-configs.ts';
import {checkAgent} from '../doctor/installation.ts';
import {whileShown} from './cleanup.ts';
import type {Finding} from './result.ts';

const EVENT_TIMEOUT_MS = 3 * SECOND_MS;

export async function checkHooks(): Promise<Finding> {
  const agents = findAgentConfigs();
  if (agents.length === 0)
    return {
      status: 'unavailable',
      text: 'No agent was found.',
      remedy: 'Start your agent once, and run `bellboard setup`.',
    };
  const {settings} = readSettings();
  const checks = (await Promise.all(agents.map((agent) => checkAgent(agent, settings)))).flat();
  const faults = checks.filter(({level}) => level === 'fault');
  const list = (texts: (string | undefined)[], separator: string) =>
    [...new Set(texts)].join(separator).trim();
  if (faults.length === 0)
    return {
      status: 'ok',
      text: `They run for ${list(
        agents.map(({installer}) => installer.name),
        ', ',
      )}.`,
    };
  return {
    status: 'failed',
    text: `These checks failed: ${list(
      faults.map(({name}) => name),
      ', ',
    )}.`,
    details: list(
      faults.map(({text}) => text),
      ' ',
    ),
    remedy:
      list(
        faults.map(({repair}) => repair),
        ' ',
      ) || 'Run `bellboard doctor`.',
  };
}

export async function checkFileEvents(): Promise<Finding> {
  const folder = statePath('probes', `selfcheck-${process.pid}`);
  const scratch = {
    show: async () => makeFolder(folder),
    remove: () => fs.promises.rm(folder, {recursive: true, force: true}),
  };
  return whileShown(scratch, async () => {
    const works = await receivesEvent(folder);
    saveTrust(FILE_EVENTS, works);
    if (works) return {status: 'ok', text: 'A change in the state folder is reported at once.'};
    const inotify =
      process.platform === 'linux' ? ' If it is on one, raise the limits in /proc/sys/fs/inotify.' : '';
    const remedy = `Keep the state folder on a local disk; XDG_STATE_HOME moves it.${inotify}`;
    return (await findsChangeByPolling(folder))
      ? {
          status: 'limited',
          text: 'None arrives, so files are polled. A state can show two seconds late.',
          remedy,
        }
      : {status: 'failed', text: 'None arrives, and polling finds no change either.', remedy};
  });
}

async function receivesEvent(folder: string): Promise<boolean> {
  let hasEvent = false;
  const onEvent = () => void (hasEvent = true);
  const watch = new FolderWatch(onEvent, onEvent, () => {});
  watch.add(folder);
  try {
    // It writes again and again, because macOS loses the events that come just after a watch starts.
    return await waitUntil(() => {
      fs.writeFileSync(path.join(folder, 'event'), 'test');
      return hasEvent;
    }, EVENT_TIMEOUT_MS);
  } finally {
    watch.keepOnly(new Set());
  }
}

async function findsChangeByPolling(folder: string): Promise<boolean> {
  let names: string[] = [];
  const watcher = watchWith((reader) => void (names = reader.list(folder)));
  try {
    fs.writeFileSync(path.join(folder, 'polled'), 'test');
    return await waitUntil(() => names.includes('polled'));
  } finally {
    watcher.stop();
  }
}

export async function checkProcessIdentity(): Promise<Finding> {
  const problem = await findIdentityProblem();
  if (!problem) return {status: 'ok', text: 'Live and ended processes and reused pids are told apart.'};
  const source = {linux: '/proc can be read', win32: 'powershell.exe runs'}[process.platform as string];
  return {
    status: 'failed',
    text: problem,
    remedy: `Check that ${source ?? '`ps -ax` works'}, and run bellboard outside any sandbox.`,
  };
}

async function findIdentityProblem(): Promise<string | undefined> {
  // The child ends when its input closes, so it cannot outlive this process.
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume()'], {
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  try {
    await once(child, 'spawn');
    const ref = processRef(child.pid);
    if (ref.start === null || livenessOf(ref) !== 'alive') return 'A live process cannot be identified.';
    const isWindows = process.platform === 'win32';
    if (!isWindows && (await listAncestors(ref.pid, run))[1]?.pid !== process.pid)
      return "A process's parent cannot be found, so terminals are not known.";
    // This names an earlier process with the same pid. Windows answers for it in the background.
    const earlier = {...ref, start: String(Date.now() - HOUR_MS)};
    if (!(await waitUntil(() => livenessOf(earlier) === 'dead', isWindows ? 25 * SECOND_MS : 0)))
      return 'A reused pid is not noticed, so an ended session can stay on the board.';
    child.kill();
    return (await waitUntil(() => livenessOf(ref) === 'dead'))
      ? undefined
      : 'An ended process counts as live.';
  } finally {
    child.kill();
  }
}
