import {messageOf} from '../../core/errors.ts';
import {ownDesktopEnv, readDesktopReports} from '../../store/sidecar/env.ts';
import {runningSidecar} from '../../store/sidecar/lifecycle.ts';
import {chooseDesktop} from './choose.ts';
import {currentDesktop} from './platforms/registry.ts';
import {isTrusted} from '../../store/trust.ts';
import {METHODS} from '../methods.ts';

const FALLBACK = 'so alerts come as a bell and a message in the terminal';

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
  const backends = desktop.banners(env);
  const trusted = backends.filter((backend) => isTrusted(METHODS.backend('banner', backend, desktop)));
  for (const backend of trusted) {
    try {
      const text = `Banners go through ${(await backend.check(env)) ?? backend.name}.`;
      return backend.warning ? {status: 'warning', text: `${text} ${backend.warning}`} : {status: 'ok', text};
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  if (trusted.length < backends.length)
    return {
      status: 'warning',
      text: `No trusted method shows a banner on ${desktop.name}, so alerts also go to the terminal.`,
      repair: 'Run `bellboard selfcheck`.',
    };
  return {
    status: 'fault',
    text: `No banner can be shown on ${desktop.name}: ${failures.join('; ')}.`,
    repair: 'Check that a notification service runs, then run `bellboard selfcheck`.',
  };
}
