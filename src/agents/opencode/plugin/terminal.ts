// Reports the sessions of one OpenCode terminal, and acts on them.
import {bestEffort} from '../../../core/errors.ts';
import {findSlashCommand} from '../../../core/reply.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {waitUntil} from '../../../system/timing.ts';
import {pickFlags} from '../../shared/launch-flags.ts';
import type {PluginActions} from '../../shared/plugin/actions.ts';
import {guard} from '../../shared/plugin/guard.ts';
import {createReport, type SessionReport} from '../../shared/plugin/report.ts';
import {getProcessKey, startPlugin} from '../../shared/plugin/runtime.ts';
import {toSessionEvents} from '../../shared/session.ts';
import {resolveConfigDir} from '../config-dirs.ts';
import {info} from '../info.ts';
import {deriveState, isActive} from '../model/derive.ts';
import type {OpenCodeEvent} from '../model/events.ts';
import {type ReportedRow, showInRows} from '../model/rows.ts';
import {findRoot, listFamily, type OpenCodeSession} from '../model/sessions.ts';
import {REPEATED_FLAGS} from '../resumer.ts';
import type {Client} from './client.ts';
import {serveConversations} from './conversations.ts';
import {followSessions} from './follow.ts';
import {createRequests} from './requests.ts';

/** No event says that the terminal shows another session. */
const ROUTE_POLL_MS = 250;
/** A terminal shows its new session within this time. A turn that no terminal shows by then is a headless run. */
const SHOWN_WITHIN_MS = SECOND_MS;
const TURN_START_MS = 3 * SECOND_MS;
/** With `--auto` the terminal answers by itself, which can take a while on a busy machine. */
const AUTO_ANSWER_MS = 3 * SECOND_MS;

/** Gives the function that stops reporting. */
export function reportTerminal(client: Client): (ending: 'exit' | 'abrupt') => void {
  const configDir = resolveConfigDir(process.env);
  const requests = createRequests(client);
  const actions: PluginActions = {
    async answer(report, {id}, answer) {
      await requests.answer(findFamily(report), id, answer);
      updateSoon();
    },
    async reply({conversationId}, text) {
      const command = findSlashCommand(text);
      if (command) return `${command} works only in OpenCode's terminal.`;
      const root = sessions.get(conversationId ?? '');
      const lastResult = root?.result;
      await client.prompt(conversationId ?? '', text);
      // The next queued reply must find the session busy.
      await waitUntil(() => root?.turn !== undefined || root?.result !== lastResult, TURN_START_MS);
      update();
      return null;
    },
    async stop(report) {
      // An interrupt alone would leave a dialog on screen that swallows what the user types.
      await requests.denyAll(findFamily(report));
      await client.interrupt(report.conversationId ?? '');
      return null;
    },
    show({conversationId}) {
      if (!conversationId) return;
      client.showSession(conversationId);
      followRoute(true);
      updateSoon();
    },
  };
  const flags = pickFlags(process.argv.slice(2), REPEATED_FLAGS, process.cwd(), true);
  const runtime = startPlugin({info, configDir, flags, actions});
  const hasSharedServer =
    client.majorVersion === 1 ? process.argv.includes('attach') : !flags.includes('--standalone');
  const processKey = getProcessKey();
  const {sessions, ensureLoaded, stop: stopFollowing} = followSessions(client, configDir, onChange);
  const conversations = serveConversations(client, (id) => sessions.get(id)?.cwd ?? '');
  let rows: ReportedRow[] = [];
  let nextRowIndex = 0;
  let isStopped = false;
  let shown = {routeId: null as string | null, sinceMs: Date.now()};
  let reportedKeys: string[] = [];
  let timer: {handle: NodeJS.Timeout; atMs: number} | undefined;

  function findFamily({conversationId}: SessionReport): OpenCodeSession[] {
    const root = sessions.get(conversationId ?? '');
    return root ? listFamily(sessions, root) : [];
  }

  function keepsRow(sessionId: string | null, keepsResult: boolean): boolean {
    const root = sessions.get(sessionId ?? '');
    if (!root) return false;
    return (
      isActive(sessions, root) || (keepsResult && (root.result?.outcome ?? 'interrupted') !== 'interrupted')
    );
  }

  /** A page that is no session, such as another plugin's, leaves the last session in front. */
  function findRouteId(): string | null {
    const found = client.findShownSession();
    return found === undefined ? shown.routeId : found;
  }

  /** A user who leaves a session has seen its result, unless a jump made the terminal leave it. */
  function followRoute(isJump: boolean): void {
    const routeId = findRouteId();
    if (routeId) ensureLoaded(routeId);
    const session = sessions.get(routeId ?? '');
    const root = session && findRoot(sessions, session);
    const rootId = root?.id ?? routeId;
    shown = {...shown, routeId};
    if (rows[0]?.sessionId === rootId) return;
    shown.sinceMs = Date.now();
    // An old result would alert again in a new row.
    const isOld = shown.sinceMs - (root?.result?.atMs ?? 0) > SHOWN_WITHIN_MS;
    if (root && isOld && !isActive(sessions, root) && rows.every((row) => row.sessionId !== rootId))
      root.result = undefined;
    rows = showInRows(
      rows,
      rootId,
      (id) => keepsRow(id, isJump) && !sessions.get(id)?.parentId,
      nextRowIndex++,
    );
  }

  function reportRow({index, sessionId, isInFront}: ReportedRow, nowMs: number): SessionReport {
    const root = sessions.get(sessionId ?? '');
    const {changesAtMs, ...derived} = (root && deriveState(sessions, root, nowMs)) ?? {
      state: 'idle',
      sinceMs: shown.sinceMs,
    };
    if (changesAtMs) updateAt(changesAtMs);
    const report = createReport({
      ...derived,
      key: `${processKey}-${index}`,
      serverSessionId: hasSharedServer ? (sessionId ?? undefined) : undefined,
      conversationId: sessionId,
      cwd: root?.cwd ?? client.cwd(),
      episode: `${sessionId}-${derived.state}-${derived.sinceMs}`,
      whyNoReply: sessionId ? null : 'This terminal has no session yet. Send the first prompt there.',
    });
    if (!root) return report;
    const {model, contextTokens: tokens} = root;
    const contextWindow = model && client.findContextWindow(model);
    const open = requests.list(listFamily(sessions, root)).filter(({kind, openedAtMs}) => {
      const isHeld =
        kind === 'permission' && process.argv.includes('--auto') && nowMs < openedAtMs + AUTO_ANSWER_MS;
      if (isHeld) updateAt(openedAtMs + AUTO_ANSWER_MS);
      return !isHeld;
    });
    return {
      ...report,
      // A subagent's page does not show the dialogs.
      isInFront: isInFront && (open.length === 0 || shown.routeId === sessionId),
      requests: open,
      title: root.title ?? null,
      model: model?.id ?? null,
      permissionMode: root.agent === 'plan' ? 'plan' : null,
      promptedAtMs: root.promptedAtMs ?? null,
      context: tokens ? {tokens, share: contextWindow ? Math.min(1, tokens / contextWindow) : null} : null,
      events: toSessionEvents(root.latestEvents),
    };
  }

  /** The turns that this terminal does not show. The source leaves out those that another terminal does. */
  function reportHeadlessRuns(nowMs: number): SessionReport[] {
    return [...sessions.values()].flatMap(({id, parentId, cwd, turn}) => {
      if (!turn || !cwd || parentId || rows.some((row) => row.sessionId === id)) return [];
      const sinceMs = turn.startedAtMs;
      if (nowMs >= sinceMs + SHOWN_WITHIN_MS)
        return createReport({
          key: id,
          serverSessionId: id,
          conversationId: id,
          cwd,
          isAttended: false,
          state: 'working',
          sinceMs,
        });
      updateAt(sinceMs + SHOWN_WITHIN_MS);
      return [];
    });
  }

  const update = guard(() => {
    clearTimeout(timer?.handle);
    timer = undefined;
    if (isStopped) return;
    followRoute(false);
    rows = rows.filter((row) => row.isInFront || keepsRow(row.sessionId, true));
    const nowMs = Date.now();
    const reports = [...rows.map((row) => reportRow(row, nowMs)), ...reportHeadlessRuns(nowMs)];
    for (const key of reportedKeys) if (!reports.some((report) => report.key === key)) runtime.remove(key);
    reportedKeys = reports.map(({key}) => key);
    for (const report of reports) runtime.report(report);
    bestEffort(() => conversations.listen());
  });

  function updateAt(atMs: number): void {
    if (timer && timer.atMs <= atMs) return;
    clearTimeout(timer?.handle);
    timer = {handle: setTimeout(update, Math.max(0, atMs - Date.now())).unref(), atMs};
  }

  function updateSoon(): void {
    updateAt(0);
  }

  function onChange(event?: OpenCodeEvent): void {
    if (event?.type === 'viewed')
      rows = rows.filter(
        (row) => row.isInFront || row.sessionId !== event.sessionId || keepsRow(row.sessionId, false),
      );
    if (event) conversations.notify(event.sessionId);
    updateSoon();
  }

  const checkRoute = guard(() => findRouteId() !== shown.routeId && updateSoon());
  const poll = setInterval(checkRoute, ROUTE_POLL_MS).unref();
  updateSoon();
  return (ending) => {
    if (isStopped) return;
    isStopped = true;
    runtime.stop(ending);
    clearInterval(poll);
    clearTimeout(timer?.handle);
    stopFollowing();
    conversations.stop();
  };
}
