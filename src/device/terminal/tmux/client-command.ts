import {messageOf, UserError} from '../../../core/errors.ts';
import {createCachedRun} from '../../../system/run.ts';
import {findOriginClient} from './jump.ts';
import {showTmuxMessage} from './message.ts';
import type {TmuxClient} from './tmux.ts';

/** Runs a command for the tmux client that asked for it. After a key binding, an error goes to that client's status line. */
export async function runForClient(name: string, work: (client: TmuxClient) => Promise<void>): Promise<void> {
  const client = await findOriginClient(createCachedRun());
  if (!client)
    throw new UserError(`\`bellboard ${name}\` works only in tmux. Run it in a pane that is on screen.`);
  try {
    await work(client);
  } catch (error) {
    // tmux would put the output of a key binding on top of the user's pane.
    if (!process.env.BELLBOARD_TMUX_CLIENT) throw new UserError(messageOf(error));
    await showTmuxMessage(client, messageOf(error));
  }
}
