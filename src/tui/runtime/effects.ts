import path from 'node:path';
import type {TerminalLocation} from '../../core/terminal-location.ts';
import {type Session, nameOf} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {type AnswerOutcome, sendAnswer} from '../../approvals/answers.ts';
import {distFolder} from '../../store/bundles.ts';
import {readLog} from '../../store/log.ts';
import {EVERYTHING, markSeen, muteFlags, chosenLocations} from '../../store/user-flags.ts';
import type {Model} from '../model.ts';
import type {Tone} from '../../core/terminal-text/theme.ts';
import type {Effect} from '../update/step.ts';
import type {BoardEvent} from '../update/update.ts';
import {loadInkBundle} from './screen.ts';

const MUTE_MS = 30 * MINUTE_MS;
const LOG_ENTRIES = 300;

/** What effects need of the running board. */
export interface Shell {
  mode: Model['mode'];
  dispatch(event: BoardEvent): void;
  /** Gives the terminal to `work`, and takes it back afterwards. */
  lend<T>(work: () => Promise<T>): Promise<T | undefined>;
  quit: () => void;
}

/** Does what the board asked for. */
export async function perform(effect: Effect, shell: Shell): Promise<void> {
  switch (effect.kind) {
    case 'answer': {
      const {session, request, answer} = effect;
      const outcome = sendAnswer(nameOf(session), request, answer, shell.mode);
      return say(shell, outcomeText(outcome, effect), outcome === 'sent' ? 'good' : 'attention');
    }
    case 'jump':
      return jump(effect.session, shell);
    case 'place':
      return chosenLocations.write(effect.session.id, {pid: effect.pid});
    case 'seen':
      return markSeen(effect.session, effect.seen);
    case 'mute': {
      const key = effect.sessionId ?? EVERYTHING;
      return effect.muted ? muteFlags.write(key, {untilMs: Date.now() + MUTE_MS}) : muteFlags.remove(key);
    }
    case 'loadReport': {
      const {loadReport} = await loadInkBundle();
      return shell.dispatch({kind: 'report', loaded: await loadReport(effect.query)});
    }
    case 'readLog':
      return shell.dispatch({kind: 'log', entries: readLog().slice(-LOG_ENTRIES).reverse()});
    case 'setup':
      return shell.mode === 'demo'
        ? say(shell, 'To set up, quit the demo and run: bellboard setup')
        : setUp(shell);
    case 'suspend':
      return suspend(shell);
    case 'quit':
      return shell.quit();
  }
}

function say(shell: Shell, text: string, tone: Tone = 'plain'): void {
  shell.dispatch({kind: 'message', text, tone});
}

/** It names the request, since the session's next one may be on screen while this still is. */
function outcomeText(outcome: AnswerOutcome, {session, request, answer}: Effect & {kind: 'answer'}): string {
  const what = answer.decision === 'reply' ? 'your answer' : answer.decision;
  if (outcome === 'sent')
    return `Sent to ${nameOf(session)}: ${what} (${cleanLine(request.summary || request.tool, 30)}).`;
  return outcome === 'lost'
    ? 'Another answer came first, so yours was not sent.'
    : 'This request cannot take that answer.';
}

async function jump(session: Session, shell: Shell): Promise<void> {
  if (shell.mode === 'demo') {
    markSeen(session);
    return say(shell, `With real sessions, you would now be in the terminal of ${nameOf(session)}.`);
  }
  // A bundle of its own: it would double what has to be read before the first frame.
  const {jumpTo} = await import('../../device/jump.ts');
  const {reached, message, attach} = await jumpTo(session);
  if (attach) {
    const exitCode = await shell.lend(() => runHere(attach));
    if (exitCode)
      return say(shell, `${attach.command.join(' ')} failed with exit code ${exitCode}.`, 'attention');
  } else {
    say(shell, message, reached === 'none' ? 'attention' : 'plain');
  }
  if (shell.mode === 'popup' && (attach || reached !== 'none')) shell.quit();
}

async function runHere(attach: NonNullable<TerminalLocation['attach']>): Promise<number> {
  const {attachHere} = await import('../../device/terminal/attach-here.ts');
  return attachHere(attach);
}

function setUp(shell: Shell): Promise<void> {
  return shell.lend(async () => {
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

async function suspend(shell: Shell): Promise<void> {
  // Nothing could wake a popup again, and Windows has no job control.
  if (shell.mode === 'popup' || process.platform === 'win32') return;
  // The whole job stops, a wrapper such as npx included, and this call returns once it goes on.
  await shell.lend(async () => process.kill(0, 'SIGTSTP'));
}
