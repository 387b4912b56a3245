import type {Board} from '../../../core/board.ts';
import {popupHeight} from './popup.ts';
import {formatSegment} from '../../../sessions/model/segment.ts';
import {digest} from '../../../core/text.ts';
import {MINUTE_MS, SECOND_MS} from '../../../core/time.ts';
import {listAllTerminals} from '../process.ts';
import {findSocket, knownServers, listKnownSockets, OPTIONS, tmux} from './tmux.ts';
import {restoreSegment} from './segment.ts';
import {followLatest} from '../../../store/follow-latest.ts';
import type {StartService} from '../../../core/service.ts';

/** How often a segment that is not empty is checked, since reloading a theme removes it. */
const RESTORE_INTERVAL_MS = 10 * SECOND_MS;
/** A segment that has not changed for this long is checked only this often, because each check starts tmux. */
const QUIET_MS = MINUTE_MS;

/** Keeps the segment and the popup's height in tmux options, on every server where a session or a board was seen. */
export const startStatusBar: StartService = () => {
  /** By socket: the commands that the server ran last. A server that did not answer is tried again when they change. */
  const servers = new Map(listKnownSockets().map((socket) => [socket, '']));
  /** The servers where the user set the segment up. */
  const withSegment = new Set<string>();
  let hasSegmentText = false;
  let changedAtMs = 0;
  let checkedAtMs = 0;

  const show = followLatest('status bar', async (board: Board | null) => {
    const sessions = board?.sessions ?? [];
    const present = new Set(listAllTerminals(sessions).flatMap(({env}) => findSocket(env) ?? []));
    const segment = formatSegment(sessions, 'tmux');
    hasSegmentText = segment !== '';
    const commands = [
      setOption(OPTIONS.segment, board && segment),
      setOption(OPTIONS.popupHeight, board && String(popupHeight(board))),
    ];
    const summary = JSON.stringify(commands);
    for (const socket of new Set([...present, ...servers.keys()])) {
      if (servers.get(socket) === summary) continue;
      servers.set(socket, summary);
      changedAtMs = performance.now();
      const {ok} = await tmux(socket, ...commands);
      if (!ok && !present.has(socket)) servers.delete(socket);
      if (!ok) knownServers.remove(digest(socket));
      else if (!knownServers.read(digest(socket))) knownServers.write(digest(socket), {socket});
      if (ok && board && (await restoreSegment(socket))) withSegment.add(socket);
      else withSegment.delete(socket);
    }
  });

  const restore = followLatest('status bar', async (sockets: Set<string>) => {
    for (const socket of sockets) await restoreSegment(socket);
  });
  const timer = setInterval(() => {
    const nowMs = performance.now();
    const isDue = nowMs - changedAtMs < QUIET_MS || nowMs - checkedAtMs >= QUIET_MS;
    if (!hasSegmentText || !isDue) return;
    checkedAtMs = nowMs;
    void restore(withSegment);
  }, RESTORE_INTERVAL_MS);

  return {
    update: (board) => void show(board),
    stop() {
      clearInterval(timer);
      return show(null);
    },
  };
};

function setOption(option: string, value: string | null): string[] {
  return ['set-option', '-g', ...(value ? [option, value] : ['-u', option])];
}
