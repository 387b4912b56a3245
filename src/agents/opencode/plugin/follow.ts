// Keeps the sessions up to date: from events, and by asking OpenCode about those whose events were missed.
import {SECOND_MS} from '../../../core/time.ts';
import {detectRiskyCommand} from '../../shared/payload.ts';
import {guard} from '../../shared/plugin/guard.ts';
import {getSettings} from '../../shared/plugin/runtime.ts';
import type {EventContent, OpenCodeEvent} from '../model/events.ts';
import {applyEvent, findRoot, type Sessions} from '../model/sessions.ts';
import {findCommand} from '../model/tools.ts';
import {createUsageRecorder} from '../usage/recorder.ts';
import {logStoredReplies} from '../usage/stored-replies.ts';
import type {Client} from './client.ts';

const STORED_USAGE_MS = 30 * SECOND_MS;

export function followSessions(client: Client, configDir: string, onChange: (event?: OpenCodeEvent) => void) {
  const sessions: Sessions = new Map();
  /** The ids of the sessions that need no loading. */
  const known = new Set<string>();
  /** By session: the events since its loading began, which may be newer than what OpenCode answers. */
  const duringLoad = new Map<string, OpenCodeEvent[]>();

  async function load(sessionId: string, hasMissedEvents: boolean): Promise<void> {
    if (duringLoad.has(sessionId)) return;
    const newer: OpenCodeEvent[] = [];
    duringLoad.set(sessionId, newer);
    // It fails for a session that was deleted, or that the terminal shows before the server has it.
    const loaded = await Promise.all([client.loadSession(sessionId), client.listRunningSessions()]).catch(
      () => {},
    );
    duringLoad.delete(sessionId);
    if (!loaded) return;
    const [{described, lastStep, dialogs}, running] = loaded;
    const turn: EventContent[] = running.includes(sessionId)
      ? [{type: 'turnStarted'}]
      : hasMissedEvents
        ? [{type: 'turnEnded', outcome: 'interrupted'}]
        : [];
    const contents: EventContent[] = [...turn, ...lastStep, described, {type: 'dialogsListed', dialogs}];
    for (const content of contents) applyEvent(sessions, {...content, sessionId, atMs: Date.now()});
    for (const event of newer) applyEvent(sessions, event);
    const parentId = sessions.get(sessionId)?.parentId;
    if (parentId) ensureLoaded(parentId);
    onChange();
  }

  function ensureLoaded(sessionId: string): void {
    if (!known.has(sessionId)) guard(load)(sessionId, false);
    known.add(sessionId);
  }

  function noteRiskyCommand(event: OpenCodeEvent & {type: 'callStarted'}): void {
    const [command, session] = [findCommand(event), sessions.get(event.sessionId)];
    // Version 1 announces a call again with each piece of its output.
    if (command && session?.turn?.calls.has(event.callId) === false)
      Object.assign(
        findRoot(sessions, session).latestEvents,
        detectRiskyCommand(command, event.atMs, getSettings()),
      );
  }

  function onEvents(events: OpenCodeEvent[]): void {
    for (const event of events) {
      if (event.type === 'described' && event.isNew) known.add(event.sessionId);
      if (event.type === 'callStarted') noteRiskyCommand(event);
      if (event.type !== 'deleted') ensureLoaded(event.sessionId);
      duringLoad.get(event.sessionId)?.push(event);
      applyEvent(sessions, event);
      onChange(event);
    }
  }

  const catchUp = guard(async () => {
    const running = await client.listRunningSessions().catch(() => []);
    const wereRunning = [...sessions.values()].filter(({turn}) => turn).map(({id}) => id);
    for (const id of wereRunning) guard(load)(id, true);
    for (const id of running.filter((each) => !sessions.get(each)?.turn)) guard(load)(id, false);
    for (const id of running) known.add(id);
  });

  const usage = createUsageRecorder(configDir, sessions);
  const stopListening = client.listen({onEvents, onReconnect: catchUp, usage});
  catchUp();
  let reading: Promise<void> | undefined;
  function logStored(): void {
    reading ??= logStoredReplies(configDir)
      // A read that fails, as while OpenCode migrates its database, is made up for by the next.
      .catch(() => {})
      .finally(() => (reading = undefined));
  }
  const timers = [setTimeout(logStored, SECOND_MS).unref(), setInterval(logStored, STORED_USAGE_MS).unref()];
  function stop(): void {
    timers.forEach(clearTimeout);
    stopListening();
  }
  return {sessions, ensureLoaded, stop};
}
