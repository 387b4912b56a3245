import path from 'node:path';
import {bestEffort} from '../../../core/errors.ts';
import {shellQuote} from '../../../core/text.ts';
import {ownCommand} from '../../../store/launcher.ts';
import {statePath} from '../../../store/paths.ts';
import {makeFolder} from '../../../system/files.ts';
import {runOrThrow} from '../../../system/run.ts';
import type {BannerBackend} from '../backend.ts';

/** The first banner waits until the user has answered macOS's question about notifications. */
const PERMISSION_TIMEOUT_MS = 15_000;
/** After this long without the sidecar taking a click, the click's command jumps by itself. */
const CLICK_WAIT_SECONDS = 3;

/** A banner that jumps when clicked, and can be replaced and withdrawn. */
export const terminalNotifier: BannerBackend = {
  name: 'terminal-notifier',
  isClickable: true,
  async check(env) {
    await runOrThrow('terminal-notifier', ['-list', 'bellboard'], {env});
  },
  async deliver({key, title, body, session}, {timeoutMs = PERMISSION_TIMEOUT_MS}) {
    const id = `bellboard-${key}`;
    // Cocoa reads a value that starts with a bracket, a quote or a dash as something else. terminal-notifier drops one backslash.
    const click = session ? ['-execute', `\\${clickCommand(session.id)}`] : [];
    // Other users can read arguments, and only the message can come on standard input, so it holds the title too.
    const options = {input: `${title}\n${body}`.trim(), timeoutMs};
    await runOrThrow('terminal-notifier', ['-group', id, '-title', 'bellboard', ...click], options);
    return {handle: {id}};
  },
  async withdraw({id}) {
    await runOrThrow('terminal-notifier', ['-remove', id]);
  },
};

// The text comes in the environment, which other users cannot read. Unlike `system attribute`, this reads it as UTF-8.
const DISPLAY_SCRIPT = [
  String.raw`set theTitle to do shell script "printf %s \"$BELLBOARD_TITLE\""`,
  String.raw`set theBody to do shell script "printf %s \"$BELLBOARD_BODY\""`,
  'display notification theBody with title theTitle',
];

/** The banner that every Mac has. It stays until it is dismissed, and a click does not jump. */
export const scriptBanner: BannerBackend = {
  name: 'osascript',
  mayFailSilently: true,
  warning: 'macOS drops them without an error unless Script Editor is allowed to send notifications.',
  async check(env) {
    await runOrThrow('osascript', ['-e', 'return'], {env});
  },
  async deliver({title, body}) {
    const args = DISPLAY_SCRIPT.flatMap((line) => ['-e', line]);
    await runOrThrow('osascript', args, {env: {BELLBOARD_TITLE: title, BELLBOARD_BODY: body}});
  },
};

/** The file by which a click asks the sidecar to jump to this session. */
export function clickFile(sessionId: string): string {
  return statePath('clicks', encodeURIComponent(sessionId));
}

function clickCommand(sessionId: string): string {
  const file = clickFile(sessionId);
  const askSidecar = `/bin/sleep ${CLICK_WAIT_SECONDS}; /bin/rm ${shellQuote(file)} 2>/dev/null || exit 0`;
  // The folder is made here, so that a click after `uninstall` creates nothing.
  bestEffort(() => makeFolder(path.dirname(file)));
  return `if /usr/bin/touch ${shellQuote(file)}; then ${askSidecar}; fi; ${jumpCommand(sessionId)}`;
}

/** A click runs this in a shell with launchd's bare environment, which finds neither Homebrew's tmux nor a moved state folder. */
function jumpCommand(sessionId: string): string {
  const variables = [
    'PATH',
    'BELLBOARD_HOME',
    'XDG_CONFIG_HOME',
    'XDG_STATE_HOME',
    'XDG_DATA_HOME',
    'ZELLIJ_SOCKET_DIR',
  ]
    .filter((name) => process.env[name])
    .map((name) => `${name}=${process.env[name]}`);
  return ['/usr/bin/env', ...variables, ...ownCommand(), 'jump', sessionId].map(shellQuote).join(' ');
}
