// Whether an alert for a session that needs the user would be sent, and would have a channel that can deliver it.
import type {Check} from '../../core/check.ts';
import type {ChannelInfo} from '../../core/alert.ts';
import {type RoutingContext, whyQuiet} from '../../alerts/model/route.ts';
import type {Board} from '../../core/board.ts';
import {messageOf} from '../../core/errors.ts';
import {formatMoment} from '../../core/time.ts';
import type {Settings} from '../../core/settings.ts';
import {plural} from '../../core/text.ts';
import {describeChannels, loadChannels} from '../../alerts/channels.ts';
import {checkBanners} from '../../device/desktop/checkup.ts';
import {readNtfyAccount} from '../../device/phone/account.ts';
import {NtfyError} from '../../device/phone/errors.ts';
import {checkReadable} from '../../device/phone/ntfy.ts';
import {findAlertTerminals} from '../../device/terminal/notify.ts';
import {health} from '../../store/health.ts';
import {areAlertsDelegated} from '../../hosts/delegated-alerts.ts';
import {EVERYTHING, muteFlags} from '../../store/user-flags.ts';
import {runningSidecar} from '../../store/sidecar/lifecycle.ts';
import {run} from '../../system/run.ts';
import {listDistrusted} from '../../store/trust.ts';

const name = 'Alerts';
const PRESENCES = ['nearby', 'away'] as const;

const fault = (text: string, repair: string): Check => ({name, level: 'fault', text, repair});
const warn = (text: string, repair: string): Check => ({name, level: 'warning', text, repair});

/** A working installation can be in any of these states, so none of them makes `setup` fail. */
export async function checkAlerts(board: Board): Promise<Check[]> {
  const {settings} = board;
  const channels = describeChannels(await loadChannels(), settings);
  const context = {...board, channels, nowMs: Date.now(), alertsDelegated: areAlertsDelegated()};
  const delivery: Check[] = context.alertsDelegated
    ? [{name, level: 'ok', text: 'Another machine watches this one, and delivers its alerts.'}]
    : await checkDelivery(board, channels);
  return [...checkSilence(board, context), ...checkTrust(), ...delivery].map((check) => ({
    ...check,
    isNextStep: true,
  }));
}

function checkTrust(): Check[] {
  return listDistrusted().map((method) => ({
    name: 'Distrusted',
    level: 'warning',
    text: `In a self-check, ${method.name} failed, so it is not trusted for ${method.capability}.`,
    repair: 'Run `bellboard selfcheck` there to try it again.',
  }));
}

function checkSilence({muted, sessions, settings}: Board, context: RoutingContext): Check[] {
  const checks: Check[] = [];
  const untilMs = muteFlags.read(EVERYTHING)?.untilMs;
  const until = untilMs ? ` until ${formatMoment(untilMs, context.nowMs)}` : '';
  if (muted)
    checks.push(warn(`Everything is muted${until}, so no alert is sent.`, 'Run `bellboard unmute`.'));
  if (whyQuiet(context)) {
    const text = `It is within your quiet hours (${settings.alerts.quietHours}), so no alert is sent now.`;
    checks.push(warn(text, 'To end them, run `bellboard config unset alerts.quietHours`.'));
  }
  const silent = sessions.filter((session) => session.muted || session.quiet).length;
  if (silent > 0) {
    const repair = 'Unmute on the board, or remove "quiet" from the project\'s .bellboard.json.';
    checks.push(warn(`No alert is sent for ${plural(silent, 'muted session')}.`, repair));
  }
  return checks;
}

async function checkDelivery(board: Board, channels: ChannelInfo[]): Promise<Check[]> {
  const routes = PRESENCES.map((presence) => {
    const names: string[] = board.settings.alerts[presence].need;
    const routed = channels.filter((each) => names.includes(each.name) || names.includes(each.group ?? ''));
    return {presence, names: routed.filter(({isEnabled}) => isEnabled).map((each) => each.name)};
  });
  const unset = (presence: string) => `\`bellboard config unset alerts.${presence}.need\``;
  const used = new Set(routes.flatMap(({names}) => names));
  if (used.size === 0) {
    const text =
      'The alert settings name no channel that is switched on, so no alert is sent when a session needs you.';
    return [fault(text, `Run ${PRESENCES.map(unset).join(' and ')}.`)];
  }

  const {checks, unusable} = await testChannels(used, board);
  const working = routes.map(({presence, names}) => ({
    presence,
    names: names.filter((each) => !unusable.has(each)),
  }));
  const repair = 'Then try `bellboard test`.';
  if (working.every(({names}) => names.length === 0))
    return [...checks, fault('No channel can deliver an alert.', `Fix a channel above. ${repair}`)];
  const gaps = working
    .filter(({names}) => names.length === 0)
    .map(({presence}) =>
      warn(
        `No channel delivers an alert while you are ${presence}.`,
        `Add one that works to "alerts.${presence}.need". ${repair}`,
      ),
    );
  const summary = working.map(({presence, names}) => `${names.join(', ')} when you are ${presence}`);
  const passed: Check = {name, level: 'ok', text: `Channels in use: ${summary.join('; ')}.`};
  return [...checks, ...(gaps.length > 0 ? gaps : [passed])];
}

/** Tests each channel as far as is possible without sending an alert. */
async function testChannels(used: Set<string>, board: Board) {
  const checks: Check[] = [];
  // A channel whose last delivery failed has a fault of its own in the list.
  const unusable = new Set([...used].filter((channel) => health.read(`channel-${channel}`)?.ok === false));
  const fail = (channel: string, title: string, text: string, repair: string) => {
    unusable.add(channel);
    checks.push({...fault(text, repair), name: title});
  };

  if (used.has('banner') || used.has('sound')) {
    const {status, ...banner} = await checkBanners();
    if (used.has('banner'))
      checks.push({name: 'Banner', level: status === 'no-desktop' ? 'ok' : status, ...banner});
    if (status === 'fault') unusable.add('banner');
    if (status === 'no-desktop' && (await lacksTerminal(board))) {
      const text = 'No terminal is attached to any session, so a bell or a message reaches nobody.';
      checks.push({...warn(text, 'Attach one, or run `bellboard phone pair`.'), name: 'Terminal'});
      unusable.add('banner').add('sound');
    }
  }
  const {phone, alerts} = board.settings;
  // Without a sidecar nothing calls the server, and neither does this.
  const phoneProblem = used.has('ntfy') && runningSidecar() && (await findServerProblem(phone));
  if (phoneProblem) fail('ntfy', 'Phone', phoneProblem, 'Fix that, then run `bellboard phone test`.');
  if (used.has('imessage') && process.platform !== 'darwin')
    fail('imessage', 'iMessage', 'It needs macOS.', 'Run `bellboard config unset phone.imessage`.');
  if (used.has('command') && (await lacksProgram(alerts.command ?? '')))
    fail('command', 'Command', 'The program in "alerts.command" was not found.', 'Give its full path.');
  return {checks, unusable};
}

async function lacksTerminal({sessions}: Board): Promise<boolean> {
  if (!runningSidecar() || sessions.length === 0) return false;
  const alert = {key: 'doctor', level: 'need', reminder: 0, session: null, title: '', body: ''} as const;
  return (await findAlertTerminals(alert, sessions)).length === 0;
}

async function findServerProblem(phone: Settings['phone']): Promise<string | undefined> {
  if (!phone.server || !phone.topic)
    return 'It is switched on, but not paired. `bellboard phone pair` pairs it.';
  try {
    await checkReadable(readNtfyAccount(phone), phone.topic);
    return undefined;
  } catch (error) {
    // A login may be allowed to publish and not to read.
    if (error instanceof NtfyError && error.status === 403) return undefined;
    return `Pushes cannot be sent: ${messageOf(error)}`;
  }
}

/** Looks the first word up as the shell would, without running the command. */
async function lacksProgram(command: string): Promise<boolean> {
  const program = /^\s*([\w./~-]+)(?:\s|$)/.exec(command)?.[1];
  if (!program || process.platform === 'win32') return false;
  // The sidecar runs it from the root folder.
  return !(await run('/bin/sh', ['-c', `cd / && command -v ${program}`])).ok;
}
