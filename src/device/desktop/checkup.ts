import {messageOf} from '../../core/errors.ts';
import {health} from '../../store/health.ts';
import {bannerChannel} from './channels.ts';
import {currentDesktop} from './desktops.ts';

export {missingTools} from './tools.ts';

/** Shows a real banner, and says how that went. */
export async function showTestBanner(): Promise<{ok: boolean; text: string}> {
  if (!currentDesktop())
    return {
      ok: true,
      text: 'There is no desktop here, so alerts come as a bell and a message in the terminal.',
    };
  const text = {title: 'bellboard is set up', body: 'This is how a session tells you that it needs you.'};
  try {
    await bannerChannel(() => []).send({key: 'setup', level: 'notice', reminder: 0, session: null, ...text});
    return health.read('channel-banner') ?? {ok: true, text: 'A banner was shown.'};
  } catch (error) {
    return {ok: false, text: `No banner could be shown: ${messageOf(error)}.`};
  }
}
