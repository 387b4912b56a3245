import type {Check} from '../../core/check.ts';
import {tmux} from '../../device/terminal/tmux/tmux.ts';
import {listFilesWith} from '../backups.ts';
import {peekConfigText} from '../change.ts';
import {readSegmentState} from '../../device/terminal/tmux/segment.ts';
import {findCurrentServer, listBindings} from '../../device/terminal/tmux/server.ts';
import {findFilesWithBlock, hasOutdatedBlock, nameKey, readChoices} from '../tmux-config.ts';
import {type TmuxChoices} from '../../device/terminal/tmux/block.ts';

const name = 'tmux';
const RUN_SETUP = 'Run `bellboard setup --tmux`.';

const warn = (text: string, repair = RUN_SETUP): Check => ({name, level: 'warning', text, repair});

/** Asks the running server whether it has what the user set up. Returns nothing for a user who set nothing up. */
export async function checkTmux(): Promise<Check[]> {
  const file = findFilesWithBlock().at(-1);
  const text = file ? peekConfigText(file) : '';
  const choices = readChoices(text);
  if (!choices)
    return listFilesWith('tmux').map((edited) => warn(`bellboard's block is no longer in ${edited}.`));
  if (hasOutdatedBlock(text))
    return [
      warn(
        `The block in ${file} is from an earlier release, and has no sidebar key.`,
        'Run `bellboard setup`.',
      ),
    ];
  const socket = await findCurrentServer();
  if (!socket)
    return [
      {name, level: 'ok', text: `It is set up in ${file}. No tmux server is running, so it was not tested.`},
    ];

  const keys = await checkKeys(socket, choices);
  return [...keys, ...(await checkFocusEvents(socket, choices)), ...(await checkSegment(socket, choices))];
}

async function checkKeys(socket: string, {sidebarKey, backKey}: TmuxChoices): Promise<Check[]> {
  const bindings = await listBindings(socket);
  function check(wanted: string, effect: string): Check {
    const keys = bindings
      .filter(({action}) => action === wanted)
      .map(({table, key}) => (table === 'prefix' ? `prefix ${nameKey(key)}` : nameKey(key)));
    return keys.length > 0
      ? {name, level: 'ok', text: `The running server ${effect} on ${keys.join(' and on ')}.`}
      : warn(`No key ${effect} in the running server.`);
  }
  return [
    check('popup', 'opens the popup'),
    ...(sidebarKey ? [check('sidebar', 'opens the sidebar')] : []),
    ...(backKey ? [check('back', 'goes back from a jump')] : []),
  ];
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
