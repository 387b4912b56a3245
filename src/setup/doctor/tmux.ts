import type {Check} from '../../core/check.ts';
import {tmux} from '../../device/terminal/tmux/tmux.ts';
import {listFilesWith} from '../backups.ts';
import {peekConfigText} from '../change.ts';
import {readSegmentState} from '../../device/terminal/tmux/segment.ts';
import {findCurrentServer, listBindings} from '../../device/terminal/tmux/server.ts';
import {findFilesWithBlock, readChoices} from '../tmux-config.ts';
import {type TmuxChoices} from '../../device/terminal/tmux/block.ts';

const name = 'tmux';
const RUN_SETUP = 'Run `bellboard setup --tmux`.';

const warn = (text: string, repair = RUN_SETUP): Check => ({name, level: 'warning', text, repair});

/** Asks the running server whether it has what the user set up. Returns nothing for a user who set nothing up. */
export async function checkTmux(): Promise<Check[]> {
  const file = findFilesWithBlock().at(-1);
  const choices = file && readChoices(peekConfigText(file));
  if (!choices)
    return listFilesWith('tmux').map((edited) => warn(`bellboard's block is no longer in ${edited}.`));
  const socket = await findCurrentServer();
  if (!socket)
    return [{name, level: 'ok', text: `It is set up in ${file}. No server is running to be asked.`}];

  const keys = (await listBindings(socket))
    .filter(({opensPopup}) => opensPopup)
    .map(({table, key}) => (table === 'prefix' ? `prefix ${key}` : key.replace('M-z', 'Alt+Z')));
  const popup: Check =
    keys.length > 0
      ? {name, level: 'ok', text: `The running server opens the popup on ${keys.join(' and on ')}.`}
      : warn('No key opens the popup in the running server.');
  return [popup, ...(await checkFocusEvents(socket, choices)), ...(await checkSegment(socket, choices))];
}

async function checkFocusEvents(socket: string, {focusEvents}: TmuxChoices): Promise<Check[]> {
  if (!focusEvents || (await tmux(socket, ['show-options', '-sv', 'focus-events'])).stdout === 'on')
    return [];
  return [warn('Focus events are off in the running server, so bellboard cannot tell when you look away.')];
}

async function checkSegment(socket: string, {segment}: TmuxChoices): Promise<Check[]> {
  if (!segment) return [];
  switch (await readSegmentState(socket)) {
    case 'shown':
      return [{name, level: 'ok', text: 'The status bar has the segment.'}];
    case 'status-off':
      return [warn('The status bar is off, so the segment cannot show.', 'Run `tmux set -g status on`.')];
    case 'missing':
      return [
        warn(
          'The status bar of the running server lacks the segment. A theme may have replaced `status-right`.',
          'The sidecar puts it back when a session needs you. To do that now, run `bellboard setup --tmux`.',
        ),
      ];
  }
}
