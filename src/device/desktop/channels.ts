import type {Alert} from '../../core/alert.ts';
import {bestEffort, messageOf} from '../../core/errors.ts';
import type {Session} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {health, reportHealth} from '../../store/health.ts';
import type {Channel, ChannelDefinition} from '../../core/channel.ts';
import {notifyTerminal, findAlertTerminals, ringBell, writeNotification} from '../terminal/notify.ts';
import {isOverSsh} from '../terminal/attached.ts';
import type {Backend} from './backend.ts';
import {jumpFromBanner} from './clicks.ts';
import {currentDesktop} from './platforms/registry.ts';
import {refreshDesktop} from './follow.ts';
import {readHandle, saveHandle, withdrawBanner, withdrawOldBanners} from './handles.ts';
import {isTrusted} from '../../store/trust.ts';
import {METHODS} from '../methods.ts';

/** What differs between banners and sounds. `inTerminal` gives the names of what got through to the terminal. */
type Medium = typeof BANNER | typeof SOUND;

const BANNER = {
  capability: 'banner' as const,
  noun: 'Banners',
  remedy: () =>
    currentDesktop()?.remedies?.banner ??
    'Check that a notification service runs, then try `bellboard test`.',
  backends: () => currentDesktop()?.banners(process.env) ?? [],
  inTerminal: notifyTerminal,
};

const SOUND = {
  capability: 'sound' as const,
  noun: 'Sounds',
  remedy: () =>
    currentDesktop()?.remedies?.sound ?? 'Install or repair one of these, then try `bellboard test`.',
  backends: () => currentDesktop()?.sounds ?? [],
  inTerminal: ringBell,
};

export const banner: ChannelDefinition = {
  isEnabled: () => true,
  abilities: ({privacy}) => ({
    remote: false,
    canWithdraw: true,
    canCarryButtons: false,
    showsText: privacy !== 'strict',
  }),
  open: ({getBoard}) => bannerChannel(() => getBoard().sessions),
};

export const sound: ChannelDefinition = {
  isEnabled: () => true,
  abilities: () => ({
    remote: false,
    canWithdraw: false,
    canCarryButtons: false,
    showsText: false,
    playsSound: true,
  }),
  open: ({getBoard}) => soundChannel(() => getBoard().sessions),
};

/** Banners by the desktop's best backend that works, or else in the terminals of these sessions. It reports its own health. */
export function bannerChannel(getSessions: () => Session[]): Channel {
  return {
    withdraw: withdrawBanner,
    async send(alert) {
      const deliveredBy = await deliver(BANNER, alert, getSessions);
      await withdrawOldBanners();
      return deliveredBy;
    },
  };
}

/** A sound for each level, or else the terminal's bell. It reports its own health. */
export function soundChannel(getSessions: () => Session[]): Channel {
  return {send: (alert) => deliver(SOUND, alert, getSessions), async withdraw() {}};
}

async function deliver(medium: Medium, given: Alert, getSessions: () => Session[]): Promise<string> {
  const alert = {...given, title: cleanLine(given.title), body: cleanLine(given.body)};
  await refreshDesktop({force: true});
  const backends = medium.backends();
  const trusted = backends.filter((each) =>
    isTrusted(METHODS.backend(medium.capability, each, currentDesktop())),
  );
  const {deliveredBy, isProven, failures} = await tryBackends(trusted, alert, getSessions);
  recordHealth(medium, deliveredBy, failures);

  // The user's "no" in the self-check may have been a mistake, so a distrusted backend is dropped only for a good one.
  const distrusted = isProven ? [] : backends.filter((each) => !trusted.includes(each));
  const lastResort = await tryBackends(
    distrusted.map((each) => ({...each, mayFailSilently: false})),
    alert,
    getSessions,
  );

  // Someone who is attached over SSH sees nothing of this machine's desktop.
  const terminals = (await findAlertTerminals(alert, getSessions())).filter(
    (attached) => !deliveredBy || isOverSsh(attached),
  );
  const inTerminals = await Promise.all(
    terminals.map(async (attached) => medium.inTerminal(attached, alert)),
  );
  const names = new Set([deliveredBy ?? [], ...inTerminals].flat());
  if (lastResort.deliveredBy) names.add(`${lastResort.deliveredBy} (failed a self-check)`);
  if (names.size > 0) return [...names].join(' and ');
  const reasons = backends.length > 0 ? [...failures, ...lastResort.failures] : ['there is no desktop'];
  const noTerminal = terminals.length > 0 ? 'no terminal could be written to' : 'no terminal is attached';
  throw new Error([...reasons, noTerminal].join('; '));
}

async function tryBackends(backends: Backend[], alert: Alert, getSessions: () => Session[]) {
  const onClick = () =>
    void jumpFromBanner(getSessions().find(({id}) => id === alert.session?.id) ?? alert.session);
  const failures: string[] = [];
  for (const backend of backends) {
    try {
      if (backend.mayFailSilently && (await notifyOwnTerminals(alert, getSessions())))
        return {deliveredBy: "the terminal's notification", isProven: true, failures};
      const deliveredBy = await sendThrough(backend, alert, {onClick});
      return {deliveredBy, isProven: !backend.mayFailSilently, failures};
    } catch (error) {
      failures.push(cleanLine(messageOf(error), 160));
    }
  }
  return {failures};
}

/** Delivers by this one backend, and stores what withdraws the banner. Gives the name of what delivered it. */
export async function sendThrough(
  backend: Backend,
  alert: Alert,
  options: {onClick: () => void; timeoutMs?: number},
): Promise<string> {
  const delivery = await backend.deliver(alert, {...options, shown: readHandle(alert.key, backend)});
  if (delivery?.handle) saveHandle(alert.key, backend, delivery.handle);
  return delivery?.deliveredBy ?? backend.name;
}

/** Shows the alert as a notification of the terminals on this desktop that have one. False when none did. */
async function notifyOwnTerminals(alert: Alert, sessions: Session[]): Promise<boolean> {
  const terminals = (await findAlertTerminals(alert, sessions)).filter((attached) => !isOverSsh(attached));
  return terminals.filter((attached) => writeNotification(attached, alert)).length > 0;
}

function recordHealth(
  {capability, noun, remedy}: Medium,
  deliveredBy: string | undefined,
  failures: string[],
) {
  const part = `channel-${capability}`;
  const reasons = failures.join('; ');
  // A full disk must not stop an alert, or have it sent again another way.
  bestEffort(() => {
    if (deliveredBy)
      reportHealth(part, true, `${noun} go through ${deliveredBy}${reasons && `, as ${reasons}`}.`);
    else if (reasons) reportHealth(part, false, `${noun} fall back to the terminal: ${reasons}. ${remedy()}`);
    else health.remove(part);
  });
}
