import type {RunCommand} from '../../core/command.ts';
import {findTmuxPane} from '../../core/terminal-location.ts';
import {runForClient} from '../../device/terminal/tmux/client-command.ts';
import {LAYOUT_VARIABLE} from '../../device/terminal/tmux/sidebar/command.ts';
import {toggleSidebar} from '../../device/terminal/tmux/sidebar/toggle.ts';

export const run: RunCommand = async () => {
  const firstLayout = process.env[LAYOUT_VARIABLE];
  const ownPane = findTmuxPane(process.env);
  if (firstLayout === undefined || !ownPane) return runForClient('sidebar', toggleSidebar);
  // What the sidebar starts, such as an agent, must be able to toggle it.
  delete process.env[LAYOUT_VARIABLE];
  const {showSidebar} = await import('../../tui/runtime/sidebar.ts');
  showSidebar({...ownPane, firstLayout});
};
