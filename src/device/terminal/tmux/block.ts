// The block of tmux commands that setup puts in the user's configuration, and runs in the current server.
import {shellQuote} from '../../../core/text.ts';
import {launcherFile} from '../../../store/launcher.ts';
import {POPUP_OPTIONS} from './popup.ts';
import {SEGMENT_LINES} from './segment.ts';
import {OPTIONS, tmuxText} from './tmux.ts';

const BLOCK_BEGIN = '# >>> bellboard (`bellboard uninstall` removes this block)';
export const BLOCK_END = '# <<< bellboard';

const FOCUS_LINES = `set -gqoF ${OPTIONS.focusBefore} '#{focus-events}'
set -g focus-events on`;

/** Blocks from before the sidebar lack this line, so `setup` renews a block without it. */
export const KEYS_NOTE = '# Each key is bound only if it is free.';

/** What the block in the tmux configuration holds. */
export interface TmuxChoices {
  /** Undefined when the user has bound every key that we would take. */
  altKey: string | undefined;
  prefixKey: string | undefined;
  /** These two follow the prefix, as `prefixKey` does. */
  sidebarKey: string | undefined;
  backKey: string | undefined;
  focusEvents: boolean;
  segment: boolean;
}

/** Only the server knows what sourced files and plugins have bound, so the block asks it each time that it is read. */
function bindIfFree(table: 'root' | 'prefix', key: string, command: string): string {
  const isFree = `keys=$(tmux list-keys) && ! echo "$keys" | grep -Eq "^bind-key +(-r +)?-T ${table} +${key} "`;
  return `if '${isFree}' {\n  bind ${table === 'root' ? '-n ' : ''}${key} ${command}\n}`;
}

export function formatBlock(choices: TmuxChoices): string {
  const {altKey, prefixKey, sidebarKey, backKey, focusEvents, segment} = choices;
  // `run-shell -C` expands formats, which `display-popup` itself does not. Through `env`, as `-e` needs tmux 3.3.
  const program = `env "BELLBOARD_TMUX_CLIENT=#{client_tty}" ${tmuxText(shellQuote(launcherFile()))}`;
  const open = `run-shell -C ${shellQuote(`display-popup ${POPUP_OPTIONS} ${program} popup`)}`;
  const runInBackground = (args: string) => `run-shell -b ${shellQuote(`${program} ${args}`)}`;
  const lines = [
    BLOCK_BEGIN,
    KEYS_NOTE,
    altKey && bindIfFree('root', altKey, open),
    prefixKey && bindIfFree('prefix', prefixKey, open),
    sidebarKey && bindIfFree('prefix', sidebarKey, runInBackground('sidebar')),
    backKey && bindIfFree('prefix', backKey, runInBackground('jump --back')),
    focusEvents && FOCUS_LINES,
    segment && SEGMENT_LINES,
    BLOCK_END,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}
