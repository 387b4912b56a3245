import type {Alert} from '../../core/alert.ts';
import {messageOf} from '../../core/errors.ts';
import type {Session} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {health, reportHealth} from '../../store/health.ts';
import {log} from '../../store/log.ts';
import type {Channel} from '../channel.ts';
import {jumpTo} from '../jump.ts';
import {notifyTerminal, outletsFor, ringBell} from '../terminal/notify.ts';
import {isRemote, type View} from '../terminal/views.ts';
import {currentDesktop} from './desktops.ts';
import {forgottenKeys, keepReceipt, receiptOf, withdrawBanner} from './receipts.ts';
import type {Way} from './way.ts';

interface Route {
  part: string;
  noun: string;
  remedy: string;
  ways(): Way[];
  inTerminal(view: View, alert: Alert): boolean | Promise<boolean>;
}

const BANNER: Route = {
  part: 'channel-banner',
  noun: 'Banners',
  remedy: 'Check that a notification service runs, then try `bellboard test`.',
  ways: () => currentDesktop()?.banners ?? [],
  inTerminal: notifyTerminal,
};

const SOUND: Route = {
  part: 'channel-sound',
  noun: 'Sounds',
  remedy: 'Install or repair one of these, then try `bellboard test`.',
  ways: () => currentDesktop()?.sounds ?? [],
  inTerminal: ringBell,
};

/** Banners by the desktop's best way that works, or else in the terminals of these sessions. It reports its own health. */
export function bannerChannel(getSessions: () => Session[]): Channel {
  const withdraw = (key: string) => withdrawBanner(key, BANNER.ways());
  return {
    withdraw,
    async send(alert) {
      const deliveredBy = await deliver(BANNER, alert, getSessions);
      await Promise.allSettled(forgottenKeys().map(withdraw));
      return deliveredBy;
    },
  };
}

/** A sound for each level, or else the terminal's bell. It reports its own health. */
export function soundChannel(getSessions: () => Session[]): Channel {
  return {send: (alert) => deliver(SOUND, alert, getSessions), async withdraw() {}};
}

async function deliver(route: Route, given: Alert, getSessions: () => Session[]): Promise<string> {
  const alert = {...given, title: cleanLine(given.title), body: cleanLine(given.body)};
  const {way, failures} = await tryWays(route.ways(), alert, getSessions);
  bestEffort(() => recordHealth(route, way, failures));

  // Someone who is attached over SSH sees nothing of this machine's desktop.
  const outlets = (await outletsFor(alert, getSessions())).filter((view) => !way || isRemote(view));
  const reached = await Promise.all(outlets.map(async (view) => route.inTerminal(view, alert)));
  if (way || reached.includes(true)) return way?.name ?? 'the terminal';
  const reasons = failures.length > 0 ? failures : ['there is no desktop'];
  throw new Error([...reasons, 'no terminal is attached'].join('; '));
}

async function tryWays(
  ways: Way[],
  alert: Alert,
  getSessions: () => Session[],
): Promise<{way?: Way; failures: string[]}> {
  const onClick = () =>
    void jumpFromBanner(getSessions().find(({id}) => id === alert.session?.id) ?? alert.session);
  const failures: string[] = [];
  for (const way of ways) {
    try {
      const receipt = await way.deliver(alert, {shown: receiptOf(alert.key, way), onClick});
      if (receipt) bestEffort(() => keepReceipt(alert.key, way, receipt));
      return {way, failures};
    } catch (error) {
      failures.push(cleanLine(messageOf(error), 160));
    }
  }
  return {failures};
}

async function jumpFromBanner(session: Session | null): Promise<void> {
  const result = session && (await jumpTo(session));
  if (result?.reached === 'none') log('fault', `click on a banner: ${result.message}`, session?.label);
}

function recordHealth({part, noun, remedy}: Route, way: Way | undefined, failures: string[]): void {
  const reasons = failures.join('; ');
  if (way) reportHealth(part, true, `${noun} go through ${way.name}${reasons && `, as ${reasons}`}.`);
  else if (reasons) reportHealth(part, false, `${noun} fall back to the terminal: ${reasons}. ${remedy}`);
  else health.remove(part);
}

function bestEffort(write: () => void): void {
  try {
    write();
  } catch {
    // A full disk must not stop an alert, or have it sent again another way.
  }
}
