// Messages to a running plugin. The plugin removes a message's file to confirm that it has acted on it.
import * as z from 'zod/mini';
import type {AgentSession} from '../../../core/session.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {defineRecords} from '../../../store/records.ts';
import {type ProcessRef, processRefSchema} from '../../../system/process/index.ts';
import {waitUntil} from '../../../system/timing.ts';
import {defineProcessRecords, toSessionId} from './report.ts';

const TIMEOUT_MS = 5 * SECOND_MS;

/** `show` is the key of a session to bring to the front. Without it, the message only tests the plugin. */
export const pluginMessages = defineRecords(
  'plugin-messages',
  z.lazy(() => z.object({to: processRefSchema, show: z.optional(z.string())})),
);

async function send(message: {to: ProcessRef; show?: string}): Promise<boolean> {
  const id = crypto.randomUUID();
  pluginMessages.write(id, message);
  const isConfirmed = await waitUntil(() => !pluginMessages.keys().includes(id), TIMEOUT_MS);
  pluginMessages.remove(id);
  return isConfirmed;
}

/** Whether the plugin in that process responds. */
export function pingPlugin(to: ProcessRef): Promise<boolean> {
  return send({to});
}

/**
 * Brings a local session to the front inside its terminal, if a plugin reports that it is behind another. False when
 * that plugin did not confirm it. Throws when the message cannot be written.
 */
export async function showSession({
  id,
  agent,
  pid,
}: Pick<AgentSession, 'id' | 'agent' | 'pid'>): Promise<boolean> {
  for (const record of defineProcessRecords(agent).readAll().values()) {
    const report =
      record.process.pid === pid && record.reports.find((each) => toSessionId(agent, each) === id);
    if (report && !report.isInFront) return send({to: record.process, show: report.key});
  }
  return true;
}
