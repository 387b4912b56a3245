// The checks of idle time, screen lock and focus. They rely on one fact: whoever has just answered is at this terminal.
import {setTimeout as pause} from 'node:timers/promises';
import {SECOND_MS} from '../../core/time.ts';
import {hasFocus} from '../../device/desktop/focus.ts';
import {missingTools} from '../../device/desktop/platforms/registry.ts';
import {cacheFrontWindow} from '../../device/desktop/presence.ts';
import {METHODS} from '../../device/methods.ts';
import {lastUsedMs} from '../../device/terminal/notify.ts';
import {assumeTrust, saveTrust} from '../../store/trust.ts';
import {createCachedRun} from '../../system/run.ts';
import {waitUntil} from '../../system/timing.ts';
import {type Context, findAttached} from './context.ts';
import type {Finding} from './result.ts';

export const POLL_MS = 200;
/** Linux updates a terminal's access time only every eight seconds. */
const JUST_TYPED_MS = 10 * SECOND_MS;
/** Wayland reports idleness only after five seconds. */
const IDLE_TIMEOUT_MS = 8 * SECOND_MS;

/** How to install the programs that this desktop lacks for that purpose, or else what to do about a wrong answer. */
function toolRemedy(isNeeded: (purpose: string) => boolean, otherwise: string): string {
  const tool = missingTools().find(({purpose}) => isNeeded(purpose));
  return tool ? `To get ${tool.program}: ${tool.install}.` : otherwise;
}

/** Calls `sample` again and again until `work` has ended, and gives the result of `work`. */
async function sampleDuring<T>(work: Promise<T>, sample: () => Promise<void>): Promise<T> {
  let isDone = false;
  const done = work.finally(() => (isDone = true));
  do {
    await sample();
    await Promise.race([done, pause(POLL_MS)]);
  } while (!isDone);
  return done;
}

export async function checkIdle(context: Context): Promise<Finding> {
  const {desktop, questions, attached} = context;
  const read = async () => (await desktop?.idleMs(createCachedRun())) ?? null;
  const remedy = toolRemedy(
    (purpose) => purpose.includes('away'),
    'Run `bellboard away` when you leave, and `bellboard back` when you return.',
  );
  if (!desktop) return checkTerminalIdle(context, remedy);
  const fallBack = async (problem: string): Promise<Finding> => {
    const next = await checkTerminalIdle(context, remedy);
    const status = next.status === 'ok' || next.status === 'unconfirmed' ? 'limited' : 'failed';
    return {status, text: `${problem} ${next.text}`, remedy};
  };
  // Under Wayland the first reading only starts the program that watches, and the second tells whether that runs.
  if ((await read()) === null || (await pause(POLL_MS).then(read)) === null)
    return fallBack(`${desktop.name} gives no idle time.`);
  const unconfirmed: Finding = {
    status: 'unconfirmed',
    text: `${desktop.name} gives one. Nobody confirmed that it is right.`,
  };
  const instruction = 'Press Enter, then touch no key and no mouse until the next step.';
  if (!attached || !(await questions?.instruct(instruction))) return unconfirmed;

  const pressedAtMs = performance.now();
  const first = (await read()) ?? 0;
  const isReset = first < performance.now() - pressedAtMs + JUST_TYPED_MS;
  const grows =
    isReset &&
    (await waitUntil(async () => ((await read()) ?? 0) >= first + SECOND_MS / 2, IDLE_TIMEOUT_MS, POLL_MS));
  // A helper that has failed is started again later, so its silence is no reason for distrust.
  if (!grows && (await read()) === null) return fallBack(`${desktop.name} stopped giving the idle time.`);
  if (isReset && !grows && (await questions?.ask('Did you leave the keys and the mouse alone?')) !== 'yes')
    return unconfirmed;
  saveTrust(METHODS.idle(desktop), grows);
  if (grows) return {status: 'ok', text: `${desktop.name} counts the time since your last key.`};
  return fallBack(`The idle time of ${desktop.name} ${isReset ? 'did not grow' : 'missed your key'}.`);
}

async function checkTerminalIdle({ref, questions}: Context, remedy: string): Promise<Finding> {
  const attached = await findAttached(ref);
  if (!attached || lastUsedMs(attached) === 0)
    return {status: 'unavailable', text: 'No terminal tells when you last typed.', remedy};
  const text = 'Only keys in terminals count as activity.';
  if (!(await questions?.instruct('Press Enter, to see whether bellboard notices the key.')))
    return {status: 'unconfirmed', text};
  const afterKey = (await findAttached(ref)) ?? attached;
  if (Date.now() - lastUsedMs(afterKey) < JUST_TYPED_MS) return {status: 'ok', text};
  return {status: 'failed', text: 'The terminal did not record your key.', remedy};
}

export async function checkLock({desktop, questions, attached}: Context): Promise<Finding> {
  if (!desktop) return {status: 'unavailable', text: 'There is no desktop.'};
  const read = () => desktop.isLocked(createCachedRun());
  const unconfirmed = async (): Promise<Finding> => ({
    status: 'unconfirmed',
    text: `The screen reads as ${(await read()) ? 'locked' : 'unlocked'}. Nobody confirmed that a lock is noticed.`,
  });
  if (!questions || !attached) return unconfirmed();

  let sawLock = false;
  const step = questions.instruct('Lock your screen for five seconds, unlock it, and press Enter.');
  const isDone = await sampleDuring(step, async () => void (sawLock ||= await read()));
  // A locker may take a moment to exit. A missed lock is no reason for distrust, since the locks that are reported are real.
  const readsUnlocked = await waitUntil(async () => !(await read()), 2 * SECOND_MS, POLL_MS);
  saveTrust(METHODS.lock(desktop), readsUnlocked);
  const fallback = 'You count as away once you have been idle.';
  const remedy = 'Lower `alerts.awayAfterMinutes`, or run `bellboard away` when you leave.';
  if (!readsUnlocked)
    return {status: 'failed', text: `The screen reads as locked while you type. ${fallback}`, remedy};
  if (sawLock) return {status: 'ok', text: 'The lock and the unlock were noticed.'};
  if (!isDone || (await questions.ask('No lock was noticed. Did you lock the screen?')) !== 'yes')
    return unconfirmed();
  return {status: 'failed', text: `The lock was not noticed. ${fallback}`, remedy};
}

export async function checkFocus({
  desktop,
  questions,
  attached,
  app,
  ref,
  session,
}: Context): Promise<Finding> {
  const noisy = 'You also get alerts for the session that you are looking at.';
  const otherwise = attached?.client
    ? 'Run `bellboard setup --tmux` for focus events, and attach again.'
    : process.platform === 'win32'
      ? 'Mute a session on the board while you work in it.'
      : 'Run your agents in tmux, after `bellboard setup --tmux`.';
  const remedy = toolRemedy((purpose) => purpose.includes('watch'), otherwise);
  const hasWindows = Boolean(desktop && (desktop.windows ?? app?.tabs?.provesFocus));
  if (!hasWindows && !attached?.client)
    return {status: 'unavailable', text: `Nothing here reports it. ${noisy}`, remedy};
  const unconfirmed: Finding = {status: 'unconfirmed', text: 'Nobody switched to another window.'};
  const isFrontUnknown = desktop?.windows && !(await desktop.windows.front(createCachedRun()));
  const noFront: Finding = {status: 'limited', text: `${desktop?.name} names no window in front.`, remedy};
  if (!questions || !attached) return isFrontUnknown ? noFront : unconfirmed;

  const method = METHODS.focus(app, desktop);
  assumeTrust(method, true);
  const readDesktop = async () =>
    hasWindows ? hasFocus(attached.terminal, desktop?.windows, createCachedRun()) : null;
  const readTmux = async () => attached.client && (await findAttached(ref))?.client?.focused;
  const sawLeave = {desktop: false, tmux: false};
  const step = questions.instruct(
    "Switch to another application's window for five seconds, come back, and press Enter.",
  );
  const isDone = await sampleDuring(step, async () => {
    if ((await readDesktop()) === false) sawLeave.desktop = true;
    if ((await readTmux()) === false) sawLeave.tmux = true;
  });
  if (!isDone) return unconfirmed;

  // A real session's window is learned at a prompt, and this Enter takes the place of one.
  if (desktop) await cacheFrontWindow(session);
  const [isFocused, tmuxWorks] = [await readDesktop(), sawLeave.tmux && (await readTmux())];
  const hasNoSign = !sawLeave.desktop && !sawLeave.tmux;
  if (hasNoSign && (await questions.ask('No switch was noticed. Did you switch windows?')) !== 'yes')
    return unconfirmed;
  const isWrong = isFocused === false || (isFocused === true && !sawLeave.desktop);
  if (isWrong || sawLeave.desktop) saveTrust(method, !isWrong);
  if (isFocused && !isWrong)
    return {status: 'ok', text: 'It was noticed when you left and when you came back.'};

  const problem = isWrong ? `${desktop?.name} gave a wrong answer. ` : '';
  if (tmuxWorks)
    return {status: isWrong ? 'limited' : 'ok', text: `${problem}The focus events of tmux work.`};
  if (isWrong) return {status: 'failed', text: problem + noisy, remedy};
  if (isFrontUnknown) return noFront;
  const text = hasWindows
    ? `Nothing tells whether this tab is in front. ${noisy}`
    : 'tmux gets no focus events, so only a recent key counts as looking.';
  return {status: 'limited', text, remedy};
}
