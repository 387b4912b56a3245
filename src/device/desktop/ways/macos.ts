import {shellQuote} from '../../../core/text.ts';
import {ownCommand} from '../../../store/launcher.ts';
import {run} from '../../../system/run.ts';
import {appleScript, outputOf} from '../../ask.ts';
import type {Way} from '../way.ts';

/** A banner that jumps when clicked, and can be replaced and withdrawn. */
export const terminalNotifier: Way = {
  name: 'terminal-notifier',
  async deliver({key, title, body, session}) {
    const id = `bellboard-${key}`;
    const click = session ? ['-execute', asText(jumpCommand(session.id))] : [];
    const args = ['-group', id, '-title', asText(title), '-message', asText(body || ' '), ...click];
    outputOf(await run('terminal-notifier', args));
    return {id};
  },
  async withdraw({id}) {
    await run('terminal-notifier', ['-remove', id]);
  },
};

/** The banner that every Mac has. It stays until it is dismissed, and a click does not jump. */
export const scriptBanner: Way = {
  name: 'osascript',
  async deliver({title, body}) {
    const script = 'display notification (item 2 of argv) with title (item 1 of argv)';
    outputOf(await run('osascript', appleScript(script, title, body)));
  },
};

/** Cocoa reads a value that starts with a bracket, a quote or a dash as something else. terminal-notifier drops one backslash. */
function asText(value: string): string {
  return `\\${value}`;
}

/** A click runs this in a shell with launchd's bare environment, which finds neither Homebrew's tmux nor a moved state folder. */
function jumpCommand(sessionId: string): string {
  const variables = ['PATH', 'BELLBOARD_HOME', 'XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'XDG_DATA_HOME']
    .filter((name) => process.env[name])
    .map((name) => `${name}=${process.env[name]}`);
  return ['/usr/bin/env', ...variables, ...ownCommand(), 'jump', sessionId].map(shellQuote).join(' ');
}
