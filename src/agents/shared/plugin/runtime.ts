// The part of bellboard that runs inside an agent, on Node or Bun. It stores the plugin's reports, and brings it answers,
// replies and stops. It never throws, keeps no process alive, and runs no timer at rest.
import fs from 'node:fs';
import path from 'node:path';
import {answers} from '../../../approvals/answers.ts';
import {STOPPED} from '../../../approvals/model/reply-status.ts';
import {approvalsAreOn} from '../../../approvals/settings.ts';
import type {AgentInfo} from '../../../core/agent-info.ts';
import {isSameJson} from '../../../core/json.ts';
import {type AgentRequest, answerFits} from '../../../core/request.ts';
import type {Settings} from '../../../core/settings.ts';
import {pickTerminalEnv} from '../../../core/terminal-location.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {readSettings} from '../../../settings/read.ts';
import {distFolder} from '../../../store/bundles.ts';
import {peekInstalled} from '../../../store/launcher.ts';
import {pinFolders, statePath} from '../../../store/paths.ts';
import {directReader, type Load, type Reader} from '../../../store/reader.ts';
import {recordDesktopEnv} from '../../../store/sidecar/env.ts';
import {ensureSidecar} from '../../../store/sidecar/lifecycle.ts';
import {keepFailedWrites, unsavedRecords} from '../../../store/unsaved.ts';
import {FolderWatch} from '../../../system/folder-watch.ts';
import {processRef} from '../../../system/process/index.ts';
import {AGENT_INFOS} from '../../registry.ts';
import {rememberConfigDir} from '../config-dirs.ts';
import {REQUEST_DELAY_MS} from '../session.ts';
import type {PluginActions} from './actions.ts';
import {guard, isBellboardInstalled, logPluginFault} from './guard.ts';
import {pluginMessages} from './messages.ts';
import {createReplyDeliverer, wasStopped} from './replies.ts';
import {concealReport, defineProcessRecords, type ProcessRecord, type SessionReport} from './report.ts';
import {clearWriteFailure, markWriteFailure} from './write-failures.ts';

const WATCHED_FOLDERS = ['answers', 'replies/inbox', 'plugin-messages'];
/** Only while a request is open, or while the system has no file watches left. */
const POLL_MS = SECOND_MS;
/** On a full disk a sidecar cannot say that it runs, and every report would start another. */
const SIDECAR_START_PAUSE_MS = 5 * SECOND_MS;

export interface PluginOptions {
  info: AgentInfo;
  configDir: string;
  /** The launch flags that a resume may repeat, from `pickFlags`. */
  flags?: string[];
  actions: PluginActions;
}

export interface PluginRuntime {
  /** Says all that is known about one session. Calls that come together share one write. */
  report(report: SessionReport): void;
  /** Takes a session off the board. It does not become a closed session. */
  remove(key: string): void;
  /**
   * Ends all watching. After `abrupt`, the sessions become closed sessions, as they do when the process is killed.
   * `unload` is for a plugin that is switched off while its agent goes on.
   */
  stop(ending: 'exit' | 'abrupt' | 'unload'): void;
}

/** The key of a row that belongs to this process, and so keeps its number from one conversation to the next. */
export function getProcessKey(): string {
  const {pid, start} = processRef();
  return `${pid}-${start}`;
}

/** The settings as they were last read, which still apply while an editor saves the file. */
let lastRead: unknown;
const settingsReader: Reader = {
  ...directReader,
  read: <T>(file: string, load: Load<T>) =>
    (lastRead = directReader.read(file, () => load(file, lastRead as T))),
};

/** The user's settings, as they are now. */
export const getSettings = (): Settings => readSettings(settingsReader).settings;

/** Call this once for a process, before any other code that uses bellboard's folders. */
export function startPlugin(options: PluginOptions): PluginRuntime {
  try {
    const runtime = createRuntime(options);
    return {report: guard(runtime.report), remove: guard(runtime.remove), stop: guard(runtime.stop)};
  } catch (error) {
    logPluginFault(error);
    return {report() {}, remove() {}, stop() {}};
  }
}

function createRuntime({info, configDir, flags = [], actions}: PluginOptions) {
  // The agent's environment may name other folders than the one in which setup ran.
  const installed = peekInstalled(path.join(distFolder(), '..', '..', 'installed.json'));
  if (installed) pinFolders(installed.env);
  keepFailedWrites();

  const records = defineProcessRecords(info.id);
  const recordKey = getProcessKey();
  const origin = {process: processRef(), configDir, terminal: pickTerminalEnv(process.env), flags};
  const reports = new Map<string, SessionReport>();
  const needs: ProcessRecord['needs'] = {};
  /** By request id: the status of each request whose answer was read. An answer is never read twice. */
  const answered = new Map<string, Pick<AgentRequest, 'status' | 'whyNot'>>();
  const replies = createReplyDeliverer(info.id, reports, actions, getSettings);
  const folders = WATCHED_FOLDERS.map((folder) => statePath(folder));
  const onFileEvent = (file: string) =>
    file.endsWith('.json') && folders.includes(path.dirname(file)) && checkSoon();
  const watch = new FolderWatch(
    onFileEvent,
    () => checkSoon(),
    () => {},
    {persistent: false},
  );
  let lastSaved = '';
  let sidecarStartedAtMs = -Infinity;
  let poll: NodeJS.Timeout | undefined;
  let isStopped = false;

  /** Gives a function that runs `work` after the current event, once for all the calls until then. */
  function deferred(work: () => void): () => void {
    let isQueued = false;
    const run = guard(() => {
      isQueued = false;
      if (!isStopped) work();
    });
    return () => {
      if (!isQueued) setTimeout(run).unref();
      isQueued = true;
    };
  }

  const listRequests = () => [...reports.values()].flatMap(({requests}) => requests);

  const updateSoon = deferred(() => {
    const ids = new Set(listRequests().map(({id}) => id));
    for (const id of answered.keys()) if (!ids.has(id)) answered.delete(id);
    updatePolling();
    replies.sendQueued();
    if (save(null)) startSidecar();
  });

  const checkSoon = deferred(() => {
    for (const folder of folders) watch.add(folder);
    watch.keepOnly(new Set(folders));
    updatePolling();
    if (!isBellboardInstalled()) return;
    // The state folder may have been deleted.
    if (!fs.existsSync(records.fileOf(recordKey))) updateSoon();
    for (const take of [takeAnswers, replies.takeWaiting, takeMessages]) guard(take)();
    // An open request must be alerted even if the sidecar is killed while no board is open.
    if (listRequests().length > 0) startSidecar();
  });

  function updatePolling(): void {
    if (listRequests().length > 0 || !watch.isComplete) poll ??= setInterval(checkSoon, POLL_MS).unref();
    else {
      clearInterval(poll);
      poll = undefined;
    }
  }

  /** Whether anything was written. */
  function save(ending: ProcessRecord['ending']): boolean {
    if (!isBellboardInstalled()) {
      // Nothing else may be left to remove the text in an earlier report.
      records.remove(recordKey);
      return false;
    }
    const {privacy, alerts} = getSettings();
    const stored = [...reports.values()].map((report) => {
      const requests = report.requests.map((request) => ({...request, ...answered.get(request.id)}));
      const events = report.events.filter(
        ({kind}) => kind !== 'commandFailed' || alerts.events.failedCommand,
      );
      const keepsText = privacy !== 'strict' && report.isAttended && ending !== 'exit';
      return keepsText ? {...report, requests, events} : concealReport({...report, requests, events});
    });
    const text = JSON.stringify([stored, ending]);
    if (text === lastSaved && fs.existsSync(records.fileOf(recordKey))) return false;
    lastSaved = text;
    const record = {...origin, writtenAtMs: Date.now(), ending, reports: stored, needs};
    records.write(recordKey, record);
    // A write that fails removes the outdated file, which on a full disk makes room for this one.
    if (unsavedRecords.has(records.fileOf(recordKey))) records.write(recordKey, record);
    if (unsavedRecords.has(records.fileOf(recordKey)) && stored.some(({isAttended}) => isAttended))
      markWriteFailure(info.id);
    rememberConfigDir(info.id, configDir);
    return true;
  }

  function startSidecar(): void {
    if (performance.now() - sidecarStartedAtMs < SIDECAR_START_PAUSE_MS) return;
    const current = peekInstalled();
    if (current && ensureSidecar(AGENT_INFOS, current)) sidecarStartedAtMs = performance.now();
  }

  function takeAnswers(): void {
    const ids = listRequests().length > 0 ? answers.keys() : [];
    for (const report of reports.values()) {
      const open = report.requests.filter(({id, status}) => status === 'open' && !answered.has(id));
      for (const request of open) if (ids.includes(request.id)) deliverAnswer(report, request);
    }
  }

  const deliverAnswer = guard(async (report: SessionReport, request: AgentRequest) => {
    function leaveToTerminal(): void {
      const whyNot = 'The answer could not be delivered, so answer in the terminal.';
      answered.set(request.id, {status: 'terminal-only', whyNot});
      updateSoon();
    }
    const answer = answers.read(request.id)?.answer;
    if (!answer || !answerFits(request, answer) || !approvalsAreOn(getSettings())) return leaveToTerminal();
    answered.set(request.id, {status: 'sent', whyNot: null});
    updateSoon();
    try {
      await actions.answer(report, request, answer);
    } catch {
      leaveToTerminal();
    }
  });

  function takeMessages(): void {
    for (const [id, {to, show}] of pluginMessages.readAll()) {
      if (!isSameJson(to, origin.process)) continue;
      const report = show === undefined ? undefined : reports.get(show);
      if (report) guard(() => actions.show?.(report))();
      pluginMessages.remove(id);
    }
  }

  function update(report: SessionReport): void {
    const {key, promptedAtMs, requests} = report;
    const previous = reports.get(key);
    // A copy, so that the next call can be compared with it even if the plugin changes its object.
    reports.set(key, {...report});
    const [first] = requests;
    // A request that a machine answered at once starts no need, even if the next one is already open.
    const isEstablished = Date.now() - (needs[key]?.openedAtMs ?? Infinity) >= REQUEST_DELAY_MS;
    if (!first) delete needs[key];
    else if (!isEstablished) needs[key] = {id: first.id, openedAtMs: first.openedAtMs};
    updateSoon();
    if (previous && wasStopped(previous, report)) replies.cancel(STOPPED, key);
    const isNewPrompt = promptedAtMs !== null && promptedAtMs !== previous?.promptedAtMs;
    if (isNewPrompt && report.isAttended && isBellboardInstalled()) recordDesktopEnv();
  }

  function remove(key: string): void {
    reports.delete(key);
    delete needs[key];
    updateSoon();
  }

  function stop(ending: 'exit' | 'abrupt' | 'unload'): void {
    if (isStopped) return;
    isStopped = true;
    clearInterval(poll);
    clearWriteFailure(info.id);
    watch.keepOnly(new Set());
    guard(replies.cancel)('The session has ended, so it was not sent.');
    if (ending !== 'unload' && [...reports.values()].some(({isAttended}) => isAttended)) save(ending);
    else records.remove(recordKey);
  }

  checkSoon();
  updateSoon();
  return {report: update, remove, stop};
}
