import {AGENT_INFOS} from '../../agents/registry.ts';
import type {RunCommand} from '../../core/command.ts';
import {parseDuration} from '../../core/duration.ts';
import {UserError} from '../../core/errors.ts';
import {nameOf, type Session} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {DAY_MS, SECOND_MS} from '../../core/time.ts';
import {ensureSidecar} from '../../store/sidecar/lifecycle.ts';
import {readBoard, watchBoard} from '../board.ts';
import {findSession} from '../model/find-session.ts';
import {toSessionJson} from '../model/status-json.ts';
import {checkAnySession, checkSession, type WaitResult} from '../model/wait.ts';

/** 1 is bad usage, as in every command. 124 is the code that `timeout` uses. */
const EXIT_CODES = {finished: 0, 'needs-you': 2, ended: 3, 'timed-out': 124};

/** How long an agent may take to show that it has received a prompt. */
const TURN_START_MS = 3 * SECOND_MS;

/** How long a request may take to be stored after its dialog has opened. */
const REQUEST_DELAY_MS = SECOND_MS;

/** Node's timers cannot count much further. */
const MAX_TIMEOUT_DAYS = 24;

export const run: RunCommand = async ({args, flags}) => {
  const timeoutMs = typeof flags.timeout === 'string' ? parseTimeout(flags.timeout) : undefined;
  const {sessions} = readBoard();
  const target = args.length > 0 ? findSession(sessions, args.join(' ')) : undefined;
  // Only the sidecar hears from other hosts.
  ensureSidecar(AGENT_INFOS);
  const result = await waitForResult(sessions, target, timeoutMs);
  const session = result.session ? toSessionJson(result.session) : null;
  const json = {version: 1, outcome: result.outcome, session};
  console.log(flags.json ? JSON.stringify(json, null, 2) : describe(result));
  process.exitCode = EXIT_CODES[result.outcome];
};

function parseTimeout(text: string): number {
  const timeoutMs = parseDuration(text.replace(/^[\d.]+$/, '$&s'));
  if (timeoutMs !== undefined && timeoutMs <= MAX_TIMEOUT_DAYS * DAY_MS) return timeoutMs;
  throw new UserError(
    `--timeout is "${cleanLine(text)}". Use a duration of up to ${MAX_TIMEOUT_DAYS} days, such as 90s, 10m or 1h30m.`,
  );
}

async function waitForResult(
  initial: Session[],
  target: Session | undefined,
  timeoutMs: number | undefined,
): Promise<WaitResult> {
  let sessions = initial;
  let mayStartTurn = true;
  let withoutRequest: WaitResult | undefined;
  let finish: (result: WaitResult) => void;
  const finished = new Promise<WaitResult>((resolve) => (finish = resolve));

  function check(next: Session[]): void {
    const result = target ? checkSession(target, next, mayStartTurn) : checkAnySession(sessions, next);
    sessions = next;
    if (result && !lacksRequest(result)) finish(result);
    else if (result && !withoutRequest) {
      withoutRequest = result;
      timers.push(setTimeout(giveUp, REQUEST_DELAY_MS));
    }
  }

  function stopExpectingTurn(): void {
    mayStartTurn = false;
    check(readBoard().sessions);
  }

  /** Looks once more, and then ends the wait with what is known. */
  function giveUp(): void {
    stopExpectingTurn();
    finish(withoutRequest ?? {outcome: 'timed-out', session: sessions.find(({id}) => id === target?.id)});
  }

  const timers = [setTimeout(stopExpectingTurn, TURN_START_MS)];
  if (timeoutMs !== undefined) timers.push(setTimeout(giveUp, timeoutMs));
  const watcher = watchBoard((board) => check(board.sessions));
  const result = await finished;
  watcher.stop();
  timers.forEach(clearTimeout);
  return result;
}

/** Claude Code reports an open dialog before its hook has stored the request, and the caller wants to know what is asked. */
function lacksRequest({outcome, session}: WaitResult): boolean {
  return outcome === 'needs-you' && session?.state !== 'error' && session?.requests.length === 0;
}

function describe({outcome, session}: WaitResult): string {
  if (!session) return 'Timed out.';
  const name = nameOf(session);
  if (outcome === 'timed-out') return `Timed out while waiting for ${name}.`;
  if (outcome === 'ended') return `${name} has ended.`;
  const summary = outcome === 'finished' ? `${name} has finished` : `${name} needs you (${session.state})`;
  return session.detail ? `${summary}: ${session.detail}` : `${summary}.`;
}
