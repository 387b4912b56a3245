import {outputOf} from '../../../system/cached-run.ts';
import type {Coat, Shade} from '../tint/targets.ts';
import {type Pane, tmux, tmuxArguments} from './tmux.ts';

/** The pane's background, and its window's entry in the status bar. */
export function tmuxCoats({socket, id, window}: Pane): Coat[] {
  return [
    optionCoat(socket, ['-p', '-t', id], ['window-style', 'window-active-style'], ({faint}) => `bg=${faint}`),
    optionCoat(
      socket,
      ['-w', '-t', window],
      ['window-status-style', 'window-status-current-style'],
      ({full}) => `bg=${full},fg=#000000`,
    ),
  ];
}

function optionCoat(
  socket: string,
  scope: string[],
  options: string[],
  styleOf: (shade: Shade) => string,
): Coat {
  const stroke = (commands: string[][]) => ({program: 'tmux', args: tmuxArguments(socket, ...commands)});

  async function restoring(option: string): Promise<string[]> {
    // Empty unless the user set it on this very pane or window.
    const own = outputOf(await tmux(socket, ['show-options', ...scope, '-qv', option]));
    return own ? ['set-option', ...scope, option, own] : ['set-option', ...scope, '-u', option];
  }

  return {
    key: `${socket} ${scope.at(-1)}`,
    paint: (shade) => stroke(options.map((option) => ['set-option', ...scope, option, styleOf(shade)])),
    original: async () => stroke(await Promise.all(options.map(restoring))),
  };
}
