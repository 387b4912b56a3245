import {conversationKey} from '../model.ts';
import type {BoardEffect} from '../update/transition.ts';
import type {BoardEvent} from '../update/update.ts';

type Watch = (BoardEffect & {kind: 'watchConversation'})['watch'];

let wanted: Watch = null;
let running: {stop(): void} | undefined;
let bundle: Promise<typeof import('../../sessions/conversation.ts')> | undefined;

/** Stops watching the previous conversation, and watches this one. Null only stops. */
export async function switchConversation(watch: Watch, dispatch: (event: BoardEvent) => void): Promise<void> {
  wanted = watch;
  running?.stop();
  running = undefined;
  if (!watch) return;
  const {watchConversation} = await (bundle ??= import('../../sessions/conversation.ts'));
  if (wanted !== watch) return;
  const key = conversationKey(watch.target);
  const started = watchConversation(watch.target, watch.turnCount, (result) => {
    if (wanted === watch) dispatch({kind: 'conversation', key, result});
  });
  // The first result comes at once, and may already have asked for more turns.
  if (wanted === watch) running = started;
  else started.stop();
}
