import type {Board} from '../../../core/board.ts';
import type {StartService} from '../../../core/service.ts';
import {isLocal} from '../../../core/session.ts';
import {findTmuxPane} from '../../../core/terminal-location.ts';
import {cleanLine} from '../../../core/text.ts';
import {windowNames} from '../../../sessions/window-names.ts';
import {followLatest} from '../../../store/follow-latest.ts';
import {watchWith} from '../../../store/live-reader.ts';
import {openBoards} from '../../../store/open-boards.ts';
import {processRef} from '../../../system/process/index.ts';
import {tmux} from './tmux.ts';

/** tmux allows no colon in a session's name, and prints a line break in any name as an escape. */
const FORMAT = '#{pane_id} #{pane_index} #{session_name}:#{window_index} #{window_name}';
const ROW = /^(%\d+) (\d+) ([^:\n]*:\d+) (.*)$/gm;

/** Records the windows' names when a session changes state or a board opens. In between, it does not run tmux. */
export const startWindowNames: StartService = () => {
  let latest: Board | undefined;
  let boardKeys: string[] = [];
  let lastReason = '';

  const record = followLatest('window names', async (board: Board | undefined) => {
    const used = listUsedPanes(board);
    const sockets = new Set(used.map(({socket}) => socket));
    for (const socket of windowNames.keys()) if (!sockets.has(socket)) windowNames.remove(socket);
    for (const socket of sockets) {
      const {stdout} = await tmux(socket, ['list-panes', '-a', '-F', FORMAT]);
      const panes = [...stdout.matchAll(ROW)]
        .filter(([, id]) => used.some((each) => each.socket === socket && each.pane === id))
        .map(([, id = '', index = '', place = '', name = '']) => ({
          id,
          index,
          place: cleanLine(place),
          name: board?.settings.privacy === 'strict' ? '' : cleanLine(name),
        }));
      windowNames.writeIfChanged(socket, {sidecar: processRef(), panes});
    }
  });

  function recordIfChanged(): void {
    if (!latest) return;
    const episodes = latest.sessions.filter(isLocal).map(({episode}) => episode);
    const reason = JSON.stringify([listUsedPanes(latest), episodes, boardKeys, latest.settings.privacy]);
    if (reason !== lastReason) void record(latest);
    lastReason = reason;
  }

  const watcher = watchWith((reader) => {
    boardKeys = openBoards.keys(reader);
    recordIfChanged();
  });
  return {
    update(board) {
      latest = board;
      recordIfChanged();
    },
    stop() {
      watcher.stop();
      return record(undefined);
    },
  };
};

function listUsedPanes(board: Board | undefined): {socket: string; pane: string}[] {
  return (board?.sessions ?? [])
    .filter(isLocal)
    .flatMap((session) => session.location ?? session.locationChoices)
    .flatMap(({env}) => findTmuxPane(env) ?? []);
}
