import {requireOutput} from '../../../system/run.ts';
import type {TintTarget, TintColors} from '../tint/targets.ts';
import {type TmuxPane, tmux, tmuxArguments} from './tmux.ts';

const PANE_STYLES = ['window-style', 'window-active-style'];
const ENTRY_STYLES = ['window-status-style', 'window-status-current-style'];

/** The pane's background, and its window's entry in the status bar. */
export function tmuxTargets({socket, id, window}: TmuxPane): TintTarget[] {
  return [
    optionTarget(socket, ['-p', '-t', id], PANE_STYLES, ({faint}) => `bg=${faint}`),
    optionTarget(socket, ['-w', '-t', window], ENTRY_STYLES, ({full}) => `bg=${full},fg=#000000`),
  ];
}

function optionTarget(
  socket: string,
  scope: string[],
  options: string[],
  formatStyle: (colors: TintColors) => string,
): TintTarget {
  const command = (commands: string[][]) => ({program: 'tmux', args: tmuxArguments(socket, ...commands)});

  async function restoreCommand(option: string): Promise<string[]> {
    // Empty unless the user set it on this very pane or window.
    const own = requireOutput(await tmux(socket, ['show-options', ...scope, '-qv', option]));
    return own ? ['set-option', ...scope, option, own] : ['set-option', ...scope, '-u', option];
  }

  return {
    key: `${socket} ${scope.at(-1)}`,
    paint: (colors) =>
      command(options.map((option) => ['set-option', ...scope, option, formatStyle(colors)])),
    original: async () => command(await Promise.all(options.map(restoreCommand))),
  };
}
