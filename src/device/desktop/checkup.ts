import {messageOf} from '../../core/errors.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {health} from '../../store/health.ts';
import {ownDesktopEnv, readDesktopReports} from '../../store/sidecar/env.ts';
import {runningSidecar} from '../../store/sidecar/lifecycle.ts';
import {bannerChannel} from './channels.ts';
import {chooseDesktop} from './choose.ts';
import {currentDesktop} from './platforms/registry.ts';

const FALLBACK = 'so alerts come as a bell and a message in the terminal';
const MACOS_REMEDY =
  'If you saw no banner, allow terminal-notifier, or Script Editor without it, under System Settings, Notifications.';

/** Whether a banner can be delivered. `no-desktop` is no fault: alerts then go to the terminal. */
export interface BannerCheck {
  status: 'ok' | 'no-desktop' | 'warning' | 'fault';
  text: string;
  repair?: string;
}

/** Asks the sidecar's desktop, which need not be this process's, whether it would show a banner. It shows none. */
export async function checkBanners(): Promise<BannerCheck> {
  // A sidecar that was started from here would know this process's desktop too.
  const {env} = await chooseDesktop(readDesktopReports(runningSidecar() ? {} : ownDesktopEnv()));
  const desktop = currentDesktop(env);
  if (!desktop) {
    const text = `The sidecar has no desktop, ${FALLBACK}.`;
    if (!currentDesktop()) return {status: 'no-desktop', text};
    return {status: 'warning', text, repair: 'Open the board on this desktop, or send a prompt from it.'};
  }

  const failures: string[] = [];
  for (const backend of desktop.banners(env)) {
    try {
      const text = `Banners go through ${(await backend.check(env)) ?? backend.name}.`;
      return backend.warning ? {status: 'warning', text: `${text} ${backend.warning}`} : {status: 'ok', text};
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  return {
    status: 'fault',
    text: `No banner can be shown on ${desktop.name}: ${failures.join('; ')}.`,
    repair: 'Check that a notification service runs, then try `bellboard test`.',
  };
}

/** Shows a real banner, and says how that went. */
export async function showTestBanner(): Promise<{ok: boolean; text: string}> {
  if (!currentDesktop()) return {ok: true, text: `There is no desktop here, ${FALLBACK}.`};
  const text = {title: 'bellboard is set up', body: 'This is how a session tells you that it needs you.'};
  try {
    await bannerChannel(() => [], MINUTE_MS).send({
      key: 'setup',
      level: 'notice',
      reminder: 0,
      session: null,
      ...text,
    });
    const report = health.read('channel-banner') ?? {ok: true, text: 'A banner was shown.'};
    return process.platform === 'darwin' ? {ok: report.ok, text: `${report.text} ${MACOS_REMEDY}`} : report;
  } catch (error) {
    return {ok: false, text: `No banner could be shown: ${messageOf(error)}.`};
  }
}
