import path from 'node:path';
import type {TerminalLocation} from '../../core/terminal-location.ts';
import type {ResumeTarget} from '../../core/closed-session.ts';
import type {Reply} from '../../core/reply.ts';
import {type Session, nameOf} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {summarizeLog} from '../../alerts/model/log-lines.ts';
import {type AnswerOutcome, sendAnswer} from '../../approvals/answers.ts';
import {sendReply} from '../../approvals/replies.ts';
import {messageOf} from '../../core/errors.ts';
import type {ResumeResult} from '../../device/resume.ts';
import {dismissClosed} from '../../sessions/closed/dismiss.ts';
import {distFolder} from '../../store/bundles.ts';
import {readLog} from '../../store/log.ts';
import {EVERYTHING, listGrouping, markSeen, muteFlags, chosenLocations} from '../../store/user-flags.ts';
import type {Model} from '../model.ts';
import type {ColorRole} from '../../core/terminal-text/theme.ts';
import type {BoardEffect} from '../update/transition.ts';
import type {BoardEvent} from '../update/update.ts';
import {switchConversation} from './conversation.ts';
import {loadInkBundle} from './screen.ts';

const MUTE_MS = 30 * MINUTE_MS;
const LOG_ENTRIES = 300;

/** The parts of the running board that effects use. */
export interface Runtime {
  mode: Model['mode'];
  dispatch(event: BoardEvent): void;
  /** Gives the terminal to `work`, and takes it back afterwards. */
  suspendTerminal<T>(work: () => Promise<T>): Promise<T | undefined>;
  quit: () => void;
}

export async function perform(effect: BoardEffect, runtime: Runtime): Promise<void> {
  switch (effect.kind) {
    case 'answer': {
      const {session, request, answer} = effect;
      const outcome = sendAnswer(nameOf(session), request, answer, runtime.mode);
      return showMessage(runtime, outcomeText(outcome, effect), outcome === 'sent' ? 'good' : 'attention');
    }
    case 'reply':
      return reply(effect, runtime);
    case 'jump':
      return jump(effect.session, runtime);
    case 'resume':
      return resume(effect.target, runtime);
    case 'dismiss':
      return dismissClosed(effect.closed.id);
    case 'saveGrouping':
      return listGrouping.write(effect.grouping);
    case 'chooseLocation':
      return chosenLocations.write(effect.session.id, {pid: effect.pid});
    case 'seen':
      return markSeen(effect.session, effect.seen);
    case 'mute': {
      const key = effect.sessionId ?? EVERYTHING;
      return effect.muted ? muteFlags.write(key, {untilMs: Date.now() + MUTE_MS}) : muteFlags.remove(key);
    }
    case 'watchConversation':
      return switchConversation(effect.watch, (event) => runtime.dispatch(event));
    case 'loadReport': {
      const {loadReport} = await loadInkBundle();
      return runtime.dispatch({kind: 'report', loaded: await loadReport(effect.query)});
    }
    case 'readLog':
      return runtime.dispatch({kind: 'log', entries: summarizeLog(readLog()).slice(-LOG_ENTRIES).reverse()});
    case 'setup':
      return runtime.mode === 'demo'
        ? showMessage(runtime, 'To set up, quit the demo and run: bellboard setup')
        : setUp(runtime);
    case 'suspend':
      return suspend(runtime);
    case 'quit':
      return runtime.quit();
  }
}

function showMessage(runtime: Runtime, text: string, role: ColorRole = 'plain'): void {
  runtime.dispatch({kind: 'message', text, role});
}

/** The text names the request, because the session's next request may already be on screen. */
function outcomeText(
  outcome: AnswerOutcome,
  {session, request, answer}: BoardEffect & {kind: 'answer'},
): string {
  const what = answer.decision === 'reply' ? 'your answer' : answer.decision;
  if (outcome === 'sent')
    return `Sent to ${nameOf(session)}: ${what} (${cleanLine(request.summary || request.tool, 30)}).`;
  return outcome === 'lost'
    ? 'Another answer came first, so yours was not sent.'
    : 'This request cannot take that answer.';
}

function reply({session, content}: BoardEffect & {kind: 'reply'}, runtime: Runtime): void {
  const {id: sessionId, conversationId} = session;
  const text = content.kind === 'text' ? content.text : '';
  const sent = {kind: content.kind, sessionId, conversationId, name: nameOf(session), text};
  let outcome: Pick<Reply, 'id' | 'status' | 'reason'>;
  try {
    outcome = {id: sendReply(session, content, runtime.mode), status: 'sending', reason: null};
  } catch (error) {
    outcome = {
      id: crypto.randomUUID(),
      status: 'refused',
      reason: `It could not be stored: ${messageOf(error)}.`,
    };
  }
  runtime.dispatch({kind: 'replySent', sent: {...sent, ...outcome}});
}

async function jump(session: Session, runtime: Runtime): Promise<void> {
  if (runtime.mode === 'demo') {
    markSeen(session);
    return showMessage(
      runtime,
      `With real sessions, you would now be in the terminal of ${nameOf(session)}.`,
    );
  }
  // This is a separate bundle, because it would double the code that loads before the first frame.
  const {jumpTo} = await import('../../device/jump.ts');
  return finishJump(await jumpTo(session), runtime);
}

async function resume(target: ResumeTarget, runtime: Runtime): Promise<void> {
  if (runtime.mode === 'demo')
    return showMessage(runtime, `With real sessions, ${target.label} would now open again.`);
  const {resumeSession} = await import('../../device/resume.ts');
  return finishJump(await resumeSession(target), runtime);
}

async function finishJump(
  {reached, message, attach, hasNotes}: ResumeResult,
  runtime: Runtime,
): Promise<void> {
  if (attach) {
    const exitCode = await runtime.suspendTerminal(() => {
      if (hasNotes) process.stdout.write(`${message}\n`);
      return runHere(attach);
    });
    const failure = `${attach.command.join(' ')} failed with exit code ${exitCode}.`;
    if (exitCode) return showMessage(runtime, failure, 'attention');
  } else {
    showMessage(runtime, message, reached === 'none' || hasNotes ? 'attention' : 'plain');
  }
  if (runtime.mode === 'popup' && (attach || (reached !== 'none' && !hasNotes)))
    runtime.dispatch({kind: 'quit'});
}

async function runHere(attach: NonNullable<TerminalLocation['attach']>): Promise<number> {
  const {attachHere} = await import('../../device/terminal/attach-here.ts');
  return attachHere(attach);
}

function setUp(runtime: Runtime): Promise<void> {
  return runtime.suspendTerminal(async () => {
    await runHere({command: [process.execPath, path.join(distFolder(), 'bellboard.cjs'), 'setup'], env: {}});
    process.stdout.write('\nPress any key to return to the board.');
    await new Promise((resolve) =>
      process.stdin
        .setRawMode(true)
        .resume()
        .once('keypress', () => setImmediate(resolve)),
    );
  });
}

async function suspend(runtime: Runtime): Promise<void> {
  // Nothing could wake a popup or a sidebar again, and Windows has no job control.
  if (runtime.mode === 'popup' || runtime.mode === 'sidebar' || process.platform === 'win32') return;
  // This stops the whole job, including a wrapper such as npx. The call returns when the job continues.
  await runtime.suspendTerminal(async () => process.kill(0, 'SIGTSTP'));
}
