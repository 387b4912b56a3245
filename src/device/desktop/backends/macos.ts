import {shellQuote} from '../../../core/text.ts';
import {ownCommand} from '../../../store/launcher.ts';
import {runOrThrow} from '../../../system/run.ts';
import type {BannerBackend} from '../backend.ts';

/** The first banner waits until the user has answered macOS's question about notifications. */
const PERMISSION_TIMEOUT_MS = 15_000;

/** A banner that jumps when clicked, and can be replaced and withdrawn. */
export const terminalNotifier: BannerBackend = {
  name: 'terminal-notifier',
  async check(env) {
    await runOrThrow('terminal-notifier', ['-list', 'bellboard'], {env});
  },
  async deliver({key, title, body, session}) {
    const id = `bellboard-${key}`;
    // Cocoa reads a value that starts with a bracket, a quote or a dash as something else. terminal-notifier drops one backslash.
    const click = session ? ['-execute', `\\${jumpCommand(session.id)}`] : [];
    // Other users can read arguments, and only the message can come on standard input, so it holds the title too.
    const options = {input: `${title}\n${body}`.trim(), timeoutMs: PERMISSION_TIMEOUT_MS};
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
  warning: 'macOS drops them without an error unless Script Editor is allowed to send notifications.',
  async check(env) {
    await runOrThrow('osascript', ['-e', 'return'], {env});
  },
  async deliver({title, body}) {
    const args = DISPLAY_SCRIPT.flatMap((line) => ['-e', line]);
    await runOrThrow('osascript', args, {env: {BELLBOARD_TITLE: title, BELLBOARD_BODY: body}});
  },
};

/** A click runs this in a shell with launchd's bare environment, which finds neither Homebrew's tmux nor a moved state folder. */
function jumpCommand(sessionId: string): string {
  const variables = ['PATH', 'BELLBOARD_HOME', 'XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'XDG_DATA_HOME']
    .filter((name) => process.env[name])
    .map((name) => `${name}=${process.env[name]}`);
  return ['/usr/bin/env', ...variables, ...ownCommand(), 'jump', sessionId].map(shellQuote).join(' ');
}
