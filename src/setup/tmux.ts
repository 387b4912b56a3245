import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {UserError} from '../core/errors.ts';
import {POPUP_OPTIONS} from '../core/popup.ts';
import {shellQuote} from '../core/text.ts';
import {tmuxText} from '../device/terminal/tmux.ts';
import {launcherFile} from '../store/launcher.ts';
import {run} from '../system/run.ts';
import {type Change, peekTarget} from './change.ts';

const BEGIN = '# >>> bellboard (`bellboard uninstall` removes this block)';
const END = '# <<< bellboard';
const BLOCK = /^# >>> bellboard\b(?:(?!^# >>> bellboard\b)[^])*?^# <<< bellboard\b.*(?:\r?\n|$)/m;
/** A merge of dotfiles can leave the block in twice. */
const EVERY_BLOCK = new RegExp(BLOCK, 'gm');

// Oh my tmux! also runs its files as shell scripts. Only what stands before this end mark is hidden from the shell.
const SCRIPT_START = /^# : << ?'EOF'/;
const SCRIPT_END_MARK = /^# EOF\r?$/m;

const ALT_KEY = 'M-z';
const PREFIX_KEYS = ['Z', 'B', 'A'];
const BIND_LINE =
  /^[ \t]*bind(?:-key)?(?:\s+-[nr]*[NT]\s*(?:'[^']*'|"[^"]*"|\S+)|\s+-[nr]+)*\s+["']?([\w-]+)/gm;
const SEGMENT = '#{?@bellboard,#{@bellboard} ,}';
const SEGMENT_WIDTH = 20;
const FOCUS_BEFORE = '@bellboard_focus_before';
const WIDENED_TO = '@bellboard_widened_to';

const FOCUS_LINES = `set -gqoF ${FOCUS_BEFORE} '#{focus-events}'
set -g focus-events on`;

// In front, as tmux cuts a long status-right at its end. Each step happens once, however often the file is read.
const SEGMENT_LINES = `if -F '#{m:*@bellboard*,#{status-right}}' '' {
  set -gF status-right '${tmuxText(SEGMENT)}#{status-right}'
}
if -F '#{!=:#{status-right-length},#{${WIDENED_TO}}}' {
  set -gF ${WIDENED_TO} '#{e|+:#{status-right-length},${SEGMENT_WIDTH}}'
  set -gF status-right-length '#{${WIDENED_TO}}'
}`;

/** What the block in the tmux configuration holds. */
export interface TmuxChoices {
  /** Undefined when the user has bound every key that we would take. */
  altKey: string | undefined;
  prefixKey: string | undefined;
  focusEvents: boolean;
  segment: boolean;
}

const tmux = (...args: string[]) => run('tmux', ['-u', ...args]);
const source = (input: string) => run('tmux', ['-u', 'source-file', '-'], {input});

/** Why the popup cannot be set up here, or undefined when it can. */
export async function whyNoTmux(): Promise<string | undefined> {
  const {ok, stdout} = await tmux('-V');
  if (!ok) return 'tmux is not installed.';
  return /^tmux (?:[12]\.|3\.[01]\D*$)/.test(stdout)
    ? `The popup needs tmux 3.2, and this is ${stdout}.`
    : undefined;
}

/** The configuration file that tmux reads, or would read. */
export function tmuxConfigFile(): string {
  const classic = path.join(os.homedir(), '.tmux.conf');
  const bases = [process.env.XDG_CONFIG_HOME ?? '', path.join(os.homedir(), '.config')];
  const others = bases
    .filter((base) => path.isAbsolute(base))
    .map((base) => path.join(base, 'tmux/tmux.conf'));
  const main = [classic, ...others].find((file) => fs.existsSync(file)) ?? classic;
  // That one is the framework's own, and reads the user's from beside it.
  const local = `${main}.local`;
  return fs.existsSync(local) && SCRIPT_START.test(peekTarget(main)) ? local : main;
}

/** Whether a configuration has our block. */
export function hasTmuxBlock(text: string): boolean {
  return BLOCK.test(text);
}

async function liveBindings(): Promise<{table: string; key: string; isOurs: boolean}[]> {
  // Unlike most commands, `list-keys` would start a server.
  const {stdout} = (await tmux('has-session')).ok ? await tmux('list-keys') : {stdout: ''};
  return [...stdout.matchAll(/^bind-key +(?:-r +)?-T (root|prefix) +(\S+) (.*)/gm)].map(
    ([, table = '', key = '', command = '']) => ({
      table,
      key,
      isOurs: command.includes('BELLBOARD_TMUX_CLIENT'),
    }),
  );
}

/** The keys for the popup: none that the user's configuration or running server uses for something else. */
export async function findFreeKeys(): Promise<Pick<TmuxChoices, 'altKey' | 'prefixKey'>> {
  const config = peekTarget(tmuxConfigFile()).replace(EVERY_BLOCK, '');
  const live = await liveBindings();
  const bound = [
    ...live.filter(({isOurs}) => !isOurs).map(({key}) => key),
    ...[...config.matchAll(BIND_LINE)].map(([, key]) => key),
  ];
  const isFree = (key: string) => !bound.includes(key);
  return {altKey: [ALT_KEY].find(isFree), prefixKey: PREFIX_KEYS.find(isFree)};
}

function blockFor({altKey, prefixKey, focusEvents, segment}: TmuxChoices): string {
  // `run-shell -C` expands formats, which `display-popup` itself does not. Through `env`, as `-e` needs tmux 3.3.
  const program = `env "BELLBOARD_TMUX_CLIENT=#{client_tty}" ${tmuxText(shellQuote(launcherFile()))} popup`;
  const open = `run-shell -C ${shellQuote(`display-popup ${POPUP_OPTIONS} ${program}`)}`;
  const lines = [
    BEGIN,
    altKey && `bind -n ${altKey} ${open}`,
    prefixKey && `bind ${prefixKey} ${open}`,
    focusEvents && FOCUS_LINES,
    segment && SEGMENT_LINES,
    END,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}

function checkBlock(file: string, text: string): void {
  if (!text.replace(EVERY_BLOCK, '').includes('# >>> bellboard')) return;
  throw new UserError(`${file}: the line "${END}" is missing. Put it back after bellboard's lines.`);
}

/** Adds our block at the end of the configuration, or renews it where it is. */
export function tmuxChange(choices: TmuxChoices): Change {
  const file = tmuxConfigFile();
  const keys = [choices.altKey && 'Alt+Z', choices.prefixKey && `prefix ${choices.prefixKey}`].filter(
    Boolean,
  );
  const parts = [
    keys.length > 0 && `the popup on ${keys.join(' and on ')}`,
    choices.focusEvents && 'focus events',
    choices.segment && 'the segment in the status bar',
  ];
  return {
    file,
    part: 'tmux',
    summary: `tmux: ${parts.filter(Boolean).join(', ')}.`,
    afterword: choices.altKey ? undefined : 'Alt+Z has a binding of yours in tmux, and keeps it.',
    edit(text) {
      checkBlock(file, text);
      if (hasTmuxBlock(text)) return text.replace(BLOCK, () => blockFor(choices));
      if (SCRIPT_START.test(text) && SCRIPT_END_MARK.test(text))
        return text.replace(SCRIPT_END_MARK, (mark) => blockFor(choices) + mark);
      return `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${blockFor(choices)}`;
    },
  };
}

/** Removes our block, and the line break that had to go before it. */
export function withoutTmuxBlock(file: string, text: string, original: string): string {
  checkBlock(file, text);
  const edited = text.replace(EVERY_BLOCK, '');
  return edited !== text && edited === `${original}\n` ? original : edited;
}

/** Applies the choices to the running server, if there is one. Gives what went wrong, if anything. */
export async function applyToServer(choices: TmuxChoices): Promise<string | undefined> {
  if (!(await tmux('has-session')).ok) return undefined;
  await removeFromServer();
  const {ok, reason} = await source(blockFor(choices));
  return ok ? undefined : `The running tmux server was not changed: ${reason}`;
}

/** Takes back from the running server all that our block did to it. */
export async function removeFromServer(): Promise<void> {
  for (const {table, key, isOurs} of await liveBindings()) if (isOurs) await tmux('unbind', '-T', table, key);
  const option = async (name: string) => (await tmux('show', '-gqv', name)).stdout;
  const restore = (name: string, value: string, note: string) =>
    tmux('set', '-g', name, value, ';', 'set', '-gu', note);

  const focusBefore = await option(FOCUS_BEFORE);
  if (focusBefore) await restore('focus-events', focusBefore, FOCUS_BEFORE);

  const widenedTo = await option(WIDENED_TO);
  if (widenedTo) await restore('status-right-length', `${Number(widenedTo) - SEGMENT_WIDTH}`, WIDENED_TO);

  const right = await option('status-right');
  if (right.includes(SEGMENT))
    await source(`set -g -- status-right ${shellQuote(right.replace(SEGMENT, ''))}\n`);
}
