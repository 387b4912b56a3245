import {setTimeout as sleep} from 'node:timers/promises';
import {
  listeners,
  listWaitingReplies,
  takeReply,
  type WaitingReply,
  writeReceipt,
} from '../../approvals/replies.ts';
import {settingsFile} from '../../settings/read.ts';
import {watchWith} from '../../store/live-reader.ts';
import {replaceFile} from '../../system/files.ts';
import type {FakeSession} from './fake-session.ts';
import {ANSWER_TO_REPLY} from './fixtures.ts';

const QUEUE_CHECK_MS = 250;
const THINKING_MS = 2500;

/** Turns replies on, and delivers them to the made-up sessions, as the plugin does for real ones. */
export function deliverReplies(sessions: FakeSession[]): void {
  replaceFile(settingsFile(), JSON.stringify({replies: {enabled: true}}));
  for (const {pid} of sessions) listeners.write(String(pid), {pid, repliedAtMs: null});
  watchWith((reader) => {
    for (const reply of listWaitingReplies(reader)) {
      const session = sessions.find(({conversationId}) => conversationId === reply.conversationId);
      if (session && takeReply(reply, session.conversationId)) void deliver(reply, session);
    }
  });
}

async function deliver({id, content}: WaitingReply, session: FakeSession): Promise<void> {
  if (content.kind === 'stop') {
    if (!session.isBusy()) return writeReceipt(id, 'refused', 'No turn is running.');
    session.stop();
    return writeReceipt(id, 'delivered');
  }
  if (session.isBusy()) writeReceipt(id, 'queued');
  while (session.isBusy()) await sleep(QUEUE_CHECK_MS);
  session.prompt(content.text);
  writeReceipt(id, 'delivered');
  await sleep(THINKING_MS);
  if (session.isBusy()) session.end(ANSWER_TO_REPLY);
}
