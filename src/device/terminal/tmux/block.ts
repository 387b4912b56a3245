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

/** What the block in the tmux configuration holds. */
export interface TmuxChoices {
  /** Undefined when the user has bound every key that we would take. */
  altKey: string | undefined;
  prefixKey: string | undefined;
  focusEvents: boolean;
  segment: boolean;
}

/** Only the server knows what sourced files and plugins have bound, so the block asks it each time that it is read. */
function bindIfFree(table: 'root' | 'prefix', key: string, command: string): string {
  const isFree = `keys=$(tmux list-keys) && ! echo "$keys" | grep -Eq "^bind-key +(-r +)?-T ${table} +${key} "`;
  return `if '${isFree}' {\n  bind ${table === 'root' ? '-n ' : ''}${key} ${command}\n}`;
}

export function formatBlock({altKey, prefixKey, focusEvents, segment}: TmuxChoices): string {
  // `run-shell -C` expands formats, which `display-popup` itself does not. Through `env`, as `-e` needs tmux 3.3.
  const program = `env "BELLBOARD_TMUX_CLIENT=#{client_tty}" ${tmuxText(shellQuote(launcherFile()))} popup`;
  const open = `run-shell -C ${shellQuote(`display-popup ${POPUP_OPTIONS} ${program}`)}`;
  const lines = [
    BLOCK_BEGIN,
    altKey && bindIfFree('root', altKey, open),
    prefixKey && bindIfFree('prefix', prefixKey, open),
    focusEvents && FOCUS_LINES,
    segment && SEGMENT_LINES,
    BLOCK_END,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}
