// Follows the turns of one conversation through Pi's events.
import {pickTexts} from '../../../core/json.ts';
import type {SessionEvent} from '../../../core/session.ts';
import {cleanLine, summarizeMessage} from '../../../core/text.ts';
import {NOTES} from '../../shared/conversation.ts';
import {detectRiskyCommand} from '../../shared/payload.ts';
import {addEvent, type SessionReport} from '../../shared/plugin/report.ts';
import {getSettings} from '../../shared/plugin/runtime.ts';
import {describeError, readContentText, summarizeCall} from '../messages.ts';
import type {Events, Message, ToolCall} from './api.ts';

type State = Pick<SessionReport, 'state' | 'sinceMs' | 'episode' | 'detail' | 'turn'>;

interface Turn {
  startedAtMs: number;
  lastMessage?: Message;
  /** The last API call failed at this time. Pi has no event for a retry, so the turn goes on until it settles. */
  failedAtMs: number | null;
  writtenPaths: Set<string>;
}

function enter(state: State['state'], detail = '', turn: State['turn'] = null): State {
  const sinceMs = Date.now();
  return {state, sinceMs, episode: `${state}-${sinceMs}`, detail, turn};
}

/** `isRetryPrepared` tells whether Pi has taken the failed reply out of the context, as it does before it waits to retry. */
export function trackTurns(cwd: string, isRetryPrepared: () => boolean) {
  let current = enter('idle');
  /** It covers `current`, which returns with its episode if the compaction fails or a turn goes on. */
  let compaction: State | undefined;
  let turn: Turn | undefined;
  let prompt = '';
  /** Whether the user has done anything since the last reply or turn ended. */
  let hasUserActed = false;
  /** An extension compacts after a turn. The row keeps that turn's result, which the user may not have seen. */
  let keepsResult = false;
  let events: SessionEvent[] = [];
  const running = new Map<string, ToolCall>();

  const record = (kind: SessionEvent['kind'], text = '') =>
    (events = addEvent(events, {kind, atMs: Date.now(), text}));
  const readCommand = (call?: ToolCall) =>
    (call?.toolName === 'bash' && pickTexts(call.args, ['command']).command) || '';

  const handlers = {
    input({text}: Events['input']) {
      prompt = cleanLine(text);
    },
    // It also comes after each retry, and after a compaction within the turn.
    agent_start() {
      compaction = undefined;
      if (turn) return;
      turn = {startedAtMs: Date.now(), failedAtMs: null, writtenPaths: new Set()};
      current = enter('working', prompt);
    },
    message_start({message}: Events['message_start']) {
      if (turn && message.role === 'assistant') turn.failedAtMs = null;
      // A prompt that was queued joins the running turn.
      if (turn?.lastMessage && message.role === 'user')
        current = {...current, detail: cleanLine(readContentText(message.content))};
    },
    message_end({message}: Events['message_end']) {
      if (!turn || message.role !== 'assistant') return;
      turn.lastMessage = message;
      hasUserActed = false;
      turn.failedAtMs = message.stopReason === 'error' ? Date.now() : null;
    },
    tool_execution_start(call: ToolCall) {
      running.set(call.toolCallId, call);
      const command = readCommand(call);
      const risky = command && detectRiskyCommand(command, Date.now(), getSettings()).riskyCommand;
      if (risky) record('riskyCommand', risky.text);
    },
    tool_execution_end({toolCallId, isError, result}: Events['tool_execution_end']) {
      const call = running.get(toolCallId);
      running.delete(toolCallId);
      // A command that was denied or interrupted is an error too.
      const hasFailed =
        isError &&
        /Command (?:exited|timed out|terminated)[^\n]*$/.test(readContentText(result?.content).slice(-200));
      if (hasFailed && readCommand(call)) record('commandFailed', cleanLine(readCommand(call)));
      if (!isError && (call?.toolName === 'write' || call?.toolName === 'edit'))
        turn?.writtenPaths.add(summarizeCall(call.args, cwd));
    },
    // Only this ends a turn. It looks the same after a success and a failure.
    agent_settled({aborted}: Events['agent_settled']) {
      if (!turn) return;
      const {startedAtMs, lastMessage, writtenPaths} = turn;
      const summary = {durationMs: Date.now() - startedAtMs, filesWritten: writtenPaths.size, prompted: true};
      const hasFailed = lastMessage?.stopReason === 'error';
      // Esc during the wait for a retry settles like a failure.
      const isRetryCancelled = hasFailed && hasUserActed && isRetryPrepared();
      if (isRetryCancelled || (aborted ?? lastMessage?.stopReason === 'aborted'))
        current = enter('idle', NOTES.interrupted);
      else if (hasFailed) current = enter('error', describeError(lastMessage.errorMessage));
      else current = enter('done', summarizeMessage(readContentText(lastMessage?.content)), summary);
      [turn, compaction, prompt, hasUserActed] = [undefined, undefined, '', false];
      running.clear();
    },
    session_before_compact() {
      compaction = enter('compacting');
      keepsResult = !turn && !hasUserActed && current.state !== 'idle';
      record('compactStart');
    },
    session_compact() {
      compaction = undefined;
      // A user who asked for it has moved on from the last result.
      if (!turn && !keepsResult) current = enter('idle');
      record('compactEnd');
    },
    session_compact_failed() {
      compaction = undefined;
    },
  };

  function toReport(): Partial<SessionReport> {
    const call = [...running.values()].at(-1);
    const base = {...current, events, tool: null, retryAtMs: null};
    if (compaction && keepsResult) return {...base, whyNoReply: 'Pi is compacting the conversation.'};
    if (compaction) return {...base, ...compaction};
    if (call) return {...base, tool: call.toolName, detail: summarizeCall(call.args, cwd)};
    return turn?.failedAtMs
      ? {...base, retryAtMs: turn.failedAtMs, detail: describeError(turn.lastMessage?.errorMessage)}
      : base;
  }

  return {
    handlers,
    toReport,
    noteUserAction: () => void (hasUserActed = true),
    listRunning: () => [...running.values()],
    isBusy: () => !!(turn ?? compaction),
  };
}
