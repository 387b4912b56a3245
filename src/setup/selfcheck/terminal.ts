// The checks of the Automation permission, tint and jump.
import {setTimeout as pause} from 'node:timers/promises';
import {messageOf} from '../../core/errors.ts';
import {capitalize} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';
import {missingTools} from '../../device/desktop/platforms/registry.ts';
import {cacheFrontWindow, probePresence} from '../../device/desktop/presence.ts';
import {type JumpResult, jumpTo} from '../../device/jump.ts';
import {METHODS} from '../../device/methods.ts';
import {applyTint, findTintTargets, restoreTint, tints} from '../../device/terminal/tint/tints.ts';
import {readSettings} from '../../settings/read.ts';
import {assumeTrust, type Method, saveTrust} from '../../store/trust.ts';
import {createCachedRun} from '../../system/run.ts';
import {waitUntil} from '../../system/timing.ts';
import {PERMISSION_TIMEOUT_MS} from './alerts.ts';
import {whileShown} from './cleanup.ts';
import type {Context} from './context.ts';
import {POLL_MS} from './presence.ts';
import {type CheckAnswer, type Questions, untilAnswered} from './questions.ts';
import type {Finding} from './result.ts';

const GREEN = {dark: {full: '#46a758', faint: '#14421f'}, light: {full: '#46a758', faint: '#c4ebcc'}};
const USE_TMUX = 'Run your agents and the board in tmux, where a jump needs no desktop.';
const OWN_WINDOW = 'Give each session a window of its own.';
const LEAVE_TIMEOUT_MS = 5 * SECOND_MS;

/** Brings up the system's question while the user is there to answer it. Undefined where no permission is needed. */
export async function checkAutomation({desktop, app, questions}: Context): Promise<Finding | undefined> {
  if (process.platform !== 'darwin' || !desktop || !app?.tabs?.requestPermission) return undefined;
  if (!questions)
    return {status: 'unconfirmed', text: 'macOS would ask for permission, and nobody is there to answer.'};
  questions.tell(`If macOS asks about controlling ${app.name}, allow it. Jumps need that.`);
  try {
    await app.tabs.requestPermission(PERMISSION_TIMEOUT_MS);
    return {status: 'ok', text: `bellboard may control ${app.name}.`};
  } catch (error) {
    return {
      status: 'failed',
      text: `bellboard may not control ${app.name}, so a jump cannot select a tab.`,
      errors: [messageOf(error)],
      remedy: 'Allow it under System Settings, Privacy & Security, Automation.',
    };
  }
}

export async function checkTint({ref, app, attached, questions}: Context): Promise<Finding> {
  const method = METHODS.tint(attached?.client ? {name: 'tmux'} : app);
  assumeTrust(method, true);
  // Later targets, such as a tmux window's entry, may be shared with a session that the sidecar colours meanwhile.
  const [target] = attached ? await findTintTargets(ref, createCachedRun()) : [];
  if (!target) return {status: 'unavailable', text: 'There is no terminal here that takes a colour.'};
  const unconfirmed: Finding = {status: 'unconfirmed', text: 'Nobody confirmed that the colour changes.'};
  // An agent may have run this command in its own terminal, which has the colour of its state.
  if (tints.read(target.key)) return unconfirmed;

  const tint = {
    show: () => applyTint(target, GREEN[readSettings().settings.tint.theme]),
    async remove() {
      const applied = tints.read(target.key);
      if (applied) await restoreTint(target.key, applied);
    },
  };
  const changed = await whileShown(tint, async () =>
    questions?.ask('Has the background or the tab turned green?'),
  );
  const answer = changed === 'yes' ? await questions?.ask('Does it have its own colour again?') : changed;
  if (answer !== 'yes' && answer !== 'no') return unconfirmed;
  saveTrust(method, answer === 'yes');
  if (answer === 'yes') return {status: 'ok', text: 'The colour changed, and was restored.'};
  return {
    status: 'failed',
    text: `${capitalize(method.name)} ${changed === 'yes' ? 'were not restored' : 'did not change'}, so tint is off there.`,
    remedy:
      changed === 'yes'
        ? 'Open a new tab to get your colour back.'
        : "Allow programs to change colours in your terminal's settings.",
  };
}

export async function checkJump(context: Context): Promise<Finding> {
  const {desktop, app, attached, questions} = context;
  const tool = desktop?.windows?.tool;
  const lacksTool = tool !== undefined && missingTools().includes(tool);
  const canRaise = desktop?.windows !== undefined && !lacksTool;
  const selectTab = desktop && app?.tabs && METHODS.selectTab(app);
  const methods = [selectTab, canRaise && METHODS.raiseWindow(app, desktop)].flatMap(
    (method) => method || [],
  );
  const remedy = lacksTool
    ? `To get ${tool.program}: ${tool.install}.`
    : (app?.tabs?.remedy ?? (process.platform === 'win32' ? OWN_WINDOW : USE_TMUX));
  if (methods.length === 0 && !attached?.client)
    return {status: 'unavailable', text: 'Nothing here can bring a terminal to the front.', remedy};
  const unconfirmed: Finding = {status: 'unconfirmed', text: 'Nobody was there to watch a jump.'};
  if (!questions || !attached) return unconfirmed;

  for (const method of methods) assumeTrust(method, true);
  const refused: Method[] = [];
  const place = methods.length > 0 ? 'tab or window' : 'tmux window';
  let [answer, result] = await tryJump(context, questions, place);
  // A failure that the jump reports by itself is no reason for distrust.
  const wasNotRaised = () => desktop !== undefined && result?.message.includes('could not be raised');
  while (answer === 'no' && result?.reached !== 'none' && !wasNotRaised()) {
    // A jump that reached only the window has already reported that it could not select the tab.
    const suspect = methods.find(
      (method) => !refused.includes(method) && (method !== selectTab || result?.reached === 'pane'),
    );
    if (!suspect) break;
    refused.push(suspect);
    assumeTrust(suspect, false);
    if (suspect === methods.at(-1)) break;
    [answer, result] = await tryJump(context, questions, place);
  }
  for (const method of methods)
    if (answer === 'yes' || refused.includes(method)) saveTrust(method, !refused.includes(method));

  const problem = refused.map(({name}) => `${capitalize(name)} had no effect. `).join('');
  if (answer === 'skip') return problem ? {status: 'failed', text: problem.trim(), remedy} : unconfirmed;
  const details = refused.length === 0 && result?.reached !== 'pane' ? result?.message : undefined;
  if (answer === 'no') return {status: 'failed', text: `${problem}The jump did not arrive.`, details, remedy};
  if (wasNotRaised())
    return {status: 'limited', text: `${problem}It selects the pane, but raises no window.`, remedy};
  if (result?.reached === 'window')
    return {status: 'limited', text: `${problem}It reaches the window, but not the tab.`, remedy};
  return problem
    ? {status: 'limited', text: `${problem}The next method works.`, remedy}
    : {status: 'ok', text: 'It brought you back here.'};
}

async function tryJump(
  {session, desktop}: Context,
  questions: Questions,
  place: string,
): Promise<[CheckAnswer, JumpResult | undefined]> {
  let result: JumpResult | undefined;
  const isWatched = async () => (await probePresence([session])).watched.has(session.id);
  const answer = await untilAnswered(async () => {
    const instruction = `Press Enter, then switch to another ${place}. bellboard jumps back here within six seconds.`;
    const wasWatched = isWatched();
    if (!(await questions.instruct(instruction))) return 'skip';
    if (desktop) await cacheFrontWindow(session);
    // Where the focus is not known, the user gets the whole time.
    await waitUntil(async () => (await wasWatched) && !(await isWatched()), LEAVE_TIMEOUT_MS, POLL_MS);
    await pause(SECOND_MS);
    result = await jumpLikeSidecar(session);
    if (result.reached === 'none') return 'no';
    return questions.ask(
      `Did the jump bring this ${result.reached === 'pane' ? 'terminal' : "application's window"} back?`,
      {canRepeat: true},
    );
  });
  return [answer, result];
}

/** A jump that is asked for inside tmux raises no window, since its user is at that window already. */
async function jumpLikeSidecar(session: Context['session']): Promise<JumpResult> {
  const {TMUX} = process.env;
  delete process.env.TMUX;
  const result = await jumpTo(session);
  if (TMUX) process.env.TMUX = TMUX;
  return result;
}
