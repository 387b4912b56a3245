// @bundle sidebar
import {isLocal, type Session} from '../../core/session.ts';
import {findTmuxPane} from '../../core/terminal-location.ts';
import {keepDocked} from '../../device/terminal/tmux/sidebar/follow.ts';
import type {WindowPane} from '../../device/terminal/tmux/sidebar/windows.ts';
import {showBoard} from './run.ts';

/** Runs the board in the sidebar's pane, and tells it which session the user is in. */
export function showSidebar(place: {socket: string; pane: string; firstLayout: string}): void {
  showBoard('sidebar', (dispatch) => {
    let sessions: Session[] = [];
    let currentPane: WindowPane | undefined;
    let currentId: string | null = null;

    function isInCurrentPane(session: Session): boolean {
      const found = isLocal(session) && session.location && findTmuxPane(session.location.env);
      if (found && found.socket === place.socket && found.pane === currentPane?.id) return true;
      return session.id === currentPane?.attachedTo;
    }

    function markCurrent(): void {
      // A pane can also hold agents that were suspended with Ctrl-Z.
      const found = sessions.filter(isInCurrentPane);
      const id = (found.find((session) => session.process !== 'suspended') ?? found[0])?.id ?? null;
      if (id !== currentId) dispatch({kind: 'current', id});
      currentId = id;
    }

    keepDocked({
      ...place,
      onCurrentPane(pane) {
        currentPane = pane;
        markCurrent();
      },
    });
    return (board) => {
      sessions = board.sessions;
      markCurrent();
    };
  });
}
