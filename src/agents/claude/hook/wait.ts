import {type Answer, answerFits} from '../../../core/request.ts';
import {approvalsAreOn} from '../../../approvals/settings.ts';
import {answers} from '../../../approvals/answers.ts';
import {watchWith} from '../../../store/live-reader.ts';
import {hasSlowProbes, intercepts} from '../../../approvals/intercepts.ts';
import type {Reader} from '../../../store/reader.ts';
import {readSettings} from '../../../settings/read.ts';
import {runningSidecar} from '../../../store/sidecar/lifecycle.ts';
import {superviseSidecar} from '../../../store/sidecar/supervise.ts';
import type {ProcessRef} from '../../../system/process/index.ts';
import {completeInputs} from '../state/inputs.ts';
import {sessionFiles} from '../state/hook-events.ts';
import {readEditedPlan} from '../requests/plan.ts';
import {
  requestFiles,
  readSessionRequests,
  deriveDialogState,
  listDialogRecheckTimes,
  type StoredRequest,
} from '../requests/pending.ts';
import {readStatusFile} from '../state/status-file.ts';
import type {ToolInput} from '../transcript/tools.ts';
import {readTranscript} from '../transcript/transcript.ts';
import {PAIRING_MS} from '../state/turn.ts';
import {AGENT_INFOS} from '../../registry.ts';

/** How long a subagent's hook waits for the sidecar to say whether it may intercept the request. */
const SIDECAR_REPLY_MS = 1000;
const SLOW_SIDECAR_REPLY_MS = 4500;

/** `released`: the request stays open, and can now be answered only in the terminal. */
export type HookOutcome = Answer | 'closed' | 'released' | {editedInput: ToolInput};

/** Waits on file events until the request is answered from here, closes in the terminal, or must be left to the terminal. */
export function waitForAnswer(
  stored: StoredRequest,
  input: ToolInput,
  agentProcess: ProcessRef,
  configDir: string,
): Promise<HookOutcome> {
  const {request} = stored;
  const replyMs = hasSlowProbes() ? SLOW_SIDECAR_REPLY_MS : SIDECAR_REPLY_MS;
  const replyDueAtMs = runningSidecar() ? Date.now() + replyMs : 0;
  let mayHideDialog = request.subagent !== null;

  function check(reader: Reader): HookOutcome | undefined {
    const nowMs = Date.now();
    const hookEvents = sessionFiles.read(stored.session, reader) ?? {};
    const file = readStatusFile(configDir, agentProcess.pid, reader);
    const requests = readSessionRequests(stored.session, reader);
    const inputs = completeInputs(
      {id: stored.session, processRef: agentProcess, configDir, file, hookEvents, requests},
      {reader, nowMs, statesOnly: false},
    );
    const {status} = inputs;
    // A foreground subagent's dialog does appear, and then the status file tells when it closes.
    if (status?.phase === 'waiting' && Math.abs(status.atMs - request.openedAtMs) < PAIRING_MS)
      mayHideDialog = false;

    // The request's file is gone if a source saw the request close, or if the state folder was deleted.
    if (reader.liveness(agentProcess) === 'dead' || !requestFiles.read(request.id, reader)) return 'closed';
    const requestTranscript = readTranscript(stored.transcript, reader);
    if (deriveDialogState(stored, inputs, {requestTranscript, isIntercepted: mayHideDialog}) === 'closed')
      return 'closed';
    for (const atMs of listDialogRecheckTimes(stored, inputs)) if (atMs > nowMs) reader.wakeAt(atMs);

    if (!approvalsAreOn(readSettings(reader).settings)) return 'released';
    const editedInput = request.kind === 'plan' ? readEditedPlan(input, reader) : undefined;
    if (editedInput) return editedInput === 'unreadable' ? 'released' : {editedInput};
    if (answers.keys(reader).includes(request.id)) {
      const answer = answers.read(request.id, reader)?.answer;
      return answer && answerFits(request, answer) ? answer : 'released';
    }
    return request.subagent !== null && !mayKeepIntercepting(reader, nowMs) ? 'released' : undefined;
  }

  function mayKeepIntercepting(reader: Reader, nowMs: number): boolean {
    const {untilMs = 0, verdicts = {}} = intercepts.read(reader) ?? {};
    const isAllowed = verdicts[request.id];
    const deadlineMs = isAllowed === undefined ? replyDueAtMs : untilMs;
    reader.wakeAt(deadlineMs);
    return isAllowed !== false && nowMs < deadlineMs;
  }

  // An open need must be alerted even if the sidecar is killed while no board is open.
  superviseSidecar(AGENT_INFOS);
  let watch: {stop(): void} | undefined;
  return new Promise<HookOutcome>((resolve) => {
    // Claude Code ends the hook this way on "No", on Esc and when its pane closes.
    // Each edit of a plan waits anew, and adds a listener.
    process.setMaxListeners(0).once('SIGTERM', () => resolve('closed'));
    watch = watchWith((reader) => {
      const result = check(reader);
      // After a failed read, the request may only seem to be gone.
      if (result && !reader.hasFailedRead) resolve(result);
    });
  }).finally(() => watch?.stop());
}
