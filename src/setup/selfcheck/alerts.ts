// The checks of banners, clicks and sounds.
import fs from 'node:fs';
import type {Alert} from '../../core/alert.ts';
import {bestEffort, messageOf} from '../../core/errors.ts';
import {capitalize} from '../../core/text.ts';
import {MINUTE_MS} from '../../core/time.ts';
import type {Backend} from '../../device/desktop/backend.ts';
import {clickFile} from '../../device/desktop/backends/macos.ts';
import {sendThrough} from '../../device/desktop/channels.ts';
import {withdrawBanner} from '../../device/desktop/handles.ts';
import {METHODS} from '../../device/methods.ts';
import {alertLine} from '../../device/terminal/apps/notifications.ts';
import {ringBell, writeNotification} from '../../device/terminal/notify.ts';
import {showTmuxMessage} from '../../device/terminal/tmux/message.ts';
import {health, reportHealth} from '../../store/health.ts';
import {assumeTrust, isTrusted, type Method, saveTrust} from '../../store/trust.ts';
import {whileShown} from './cleanup.ts';
import type {Context} from './context.ts';
import {type CheckAnswer, untilAnswered} from './questions.ts';
import type {Finding} from './result.ts';

/** How long the system's question about a permission may stay open. */
export const PERMISSION_TIMEOUT_MS = 2 * MINUTE_MS;
const CLICK_POLL_MS = 100;

const ALERT: Alert = {
  key: 'selfcheck',
  level: 'need',
  reminder: 0,
  session: null,
  title: 'This is a test of bellboard',
  body: 'This is how a session tells you that it needs you.',
};

const AGAIN = 'Then run `bellboard selfcheck`.';
const TERMINAL_BANNERS = "Check your terminal's notification settings, or have alerts sent to your phone.";
const MACOS_BANNERS =
  'Turn Focus off. Under System Settings, Notifications, allow terminal-notifier (`brew install terminal-notifier`), your terminal or Script Editor. `terminal-notifier -diagnose` says what blocks its banners.';

/** A method that shows or plays something. */
interface Candidate {
  method: Method;
  question: string;
  /** Rejects, or gives false, when it fails. */
  send(): Promise<unknown>;
}

export async function checkBanner(context: Context): Promise<Finding> {
  const {desktop, questions} = context;
  const candidates = listBannerCandidates(context);
  if (candidates.length === 0)
    return {status: 'unavailable', text: 'There is no desktop here, so alerts come in the terminal.'};
  const isMac = desktop && process.platform === 'darwin';
  if (isMac) questions?.tell('If macOS asks about notifications, allow them.');
  const remedy = isMac
    ? MACOS_BANNERS
    : (desktop?.remedies?.banner ??
      'Check that a notification service runs, and that Do Not Disturb is off.');
  const {finding, confirmed, refused} = await tryInTurn(
    context,
    candidates,
    desktop ? `${remedy} ${AGAIN}` : TERMINAL_BANNERS,
  );

  // The board shows this until a banner is seen. A message in tmux does not reach someone who is in another window.
  const part = desktop ? 'banner-test' : 'terminal-test';
  if (confirmed && !(desktop && confirmed === METHODS.tmuxMessage)) health.remove(part);
  else if (refused.length > 0)
    reportHealth(part, false, 'You saw no test banner, so you may miss alerts. Run `bellboard selfcheck`.');
  return finding;
}

/** In the order in which the banner channel tries them. */
function listBannerCandidates(context: Context): Candidate[] {
  const {desktop, attached, app} = context;
  const backends = desktop?.banners(process.env) ?? [];
  const question = 'Did you see a banner from bellboard?';
  const ofBackends = (mayFailSilently: boolean) =>
    backends
      .filter((backend) => Boolean(backend.mayFailSilently) === mayFailSilently)
      .map((backend) => backendCandidate('banner', backend, question, context));
  const candidates = ofBackends(false);
  if (attached && app?.notification) {
    const send = async () => writeNotification(attached, ALERT);
    candidates.push({
      method: METHODS.notification(app),
      question: `Did ${app.name} show a notification?`,
      send,
    });
  }
  candidates.push(...ofBackends(true));
  const client = attached?.client;
  if (client) {
    const send = () => showTmuxMessage(client, alertLine(ALERT));
    candidates.push({
      method: METHODS.tmuxMessage,
      question: "Did you see a message in tmux's status line?",
      send,
    });
  }
  return candidates;
}

export async function checkSound(context: Context): Promise<Finding> {
  const {desktop, attached} = context;
  const candidates = (desktop?.sounds ?? []).map((backend) =>
    backendCandidate('sound', backend, 'Did you hear a sound?', context),
  );
  if (attached) {
    const send = async () => ringBell(attached).length > 0;
    candidates.push({method: METHODS.bell, question: "Did the terminal's bell ring or flash?", send});
  }
  if (candidates.length === 0) return {status: 'unavailable', text: 'There is no desktop and no terminal.'};
  const player = process.platform === 'linux' ? ', and that canberra-gtk-play, paplay or pw-play works' : '';
  const remedy = desktop
    ? (desktop.remedies?.sound ?? `Check the volume and the output device${player}.`)
    : "Turn the bell on in your terminal's settings.";
  return (await tryInTurn(context, candidates, `${remedy} ${AGAIN}`)).finding;
}

function backendCandidate(
  capability: 'banner' | 'sound',
  backend: Backend,
  question: string,
  {desktop, questions}: Context,
): Candidate {
  const timeoutMs = questions && PERMISSION_TIMEOUT_MS;
  const send = () => sendThrough(backend, ALERT, {onClick() {}, timeoutMs});
  return {method: METHODS.backend(capability, backend, desktop), question, send};
}

/** Tries methods until the user confirms one. After that it tries only the distrusted ones, which can so regain trust. */
async function tryInTurn({questions}: Context, candidates: Candidate[], remedy: string) {
  const errors: string[] = [];
  const answers = new Map<Method, CheckAnswer>();
  const answeredWith = (wanted: CheckAnswer) =>
    [...answers.keys()].filter((method) => answers.get(method) === wanted);
  const distrusted = candidates.map(({method}) => method).filter((method) => !isTrusted(method));

  for (const candidate of candidates) {
    const {method} = candidate;
    if (answeredWith('yes').length > 0 && !distrusted.includes(method)) continue;
    const question = (answers.size > 0 ? `Now it tried ${method.name}. ` : '') + candidate.question;
    assumeTrust(method, true);
    const show = async () => {
      if ((await candidate.send()) === false) throw new Error(`${method.name} could not be sent`);
    };
    const ask = async () => (await questions?.ask(question, {canRepeat: true})) ?? 'skip';
    try {
      answers.set(
        method,
        await untilAnswered(() => whileShown({show, remove: () => withdrawBanner(ALERT.key)}, ask)),
      );
    } catch (error) {
      errors.push(messageOf(error));
    }
    if (answers.get(method) === 'skip') break;
  }

  // Nothing is saved before the last answer, so Ctrl-C cannot leave alerts to a method that was never tried.
  const [[confirmed], refused, [skipped]] = [answeredWith('yes'), answeredWith('no'), answeredWith('skip')];
  for (const method of answeredWith('yes')) saveTrust(method, true);
  // No method comes after the bell, so distrusting it would change nothing.
  for (const method of refused) saveTrust(method, method === METHODS.bell);

  const missed =
    refused.length > 0 ? `You noticed nothing from ${refused.map(({name}) => name).join(' or ')}. ` : '';
  const describe = (): Finding => {
    if (confirmed && confirmed === candidates[0]?.method)
      return {status: 'ok', text: `${missed}It works by ${confirmed.name}.`};
    if (confirmed)
      return {status: 'limited', text: `${missed}It falls back to ${confirmed.name}.`, errors, remedy};
    if (!skipped) return {status: 'failed', text: `${missed}No method is known to work.`, errors, remedy};
    const doubt = distrusted.includes(skipped)
      ? 'It is still not trusted.'
      : 'Nobody confirmed that it arrived.';
    const text = `${missed}It was sent by ${skipped.name}. ${doubt}`;
    return skipped === candidates[0]?.method
      ? {status: 'unconfirmed', text}
      : {status: 'limited', text, errors, remedy};
  };
  return {finding: describe(), confirmed, refused};
}

export async function checkClick({desktop, questions, session}: Context): Promise<Finding> {
  const backend = desktop
    ?.banners(process.env)
    .find((each) => each.isClickable && isTrusted(METHODS.backend('banner', each, desktop)));
  const canShow = await backend?.check(process.env).then(
    () => true,
    () => false,
  );
  if (!backend || !canShow)
    return {status: 'unavailable', text: 'There is no banner here that takes a click.'};
  const unconfirmed: Finding = {status: 'unconfirmed', text: 'Nobody clicked a banner.'};
  if (!questions) return unconfirmed;

  let onClick = () => {};
  const clicked = new Promise<void>((resolve) => (onClick = resolve));
  // On macOS a click leaves a file.
  const takeClickFile = () => bestEffort(() => (fs.unlinkSync(clickFile(session.id)), true));
  takeClickFile();
  const poll = setInterval(() => takeClickFile() && onClick(), CLICK_POLL_MS);
  const alert = {...ALERT, session, title: 'Click this banner'};
  const banner = {
    show: () => sendThrough(backend, alert, {onClick}),
    remove: () => withdrawBanner(ALERT.key),
  };
  const instruction = 'Click the new banner. Press Enter only if the click does nothing.';
  const gaveUp = await whileShown(banner, () => questions.instruct(instruction, clicked)).finally(() =>
    clearInterval(poll),
  );
  if (gaveUp === undefined) return {status: 'ok', text: 'A click on a banner reaches bellboard.'};
  if (!gaveUp) return unconfirmed;
  return {
    status: 'failed',
    text: `${capitalize(backend.name)} reported no click.`,
    remedy:
      process.platform === 'darwin'
        ? 'Run `brew upgrade terminal-notifier`. Until then, jump from the board.'
        : "Make a click run the banner's default action. In dunst, set `mouse_left_click = do_action`, or use the middle button.",
  };
}
