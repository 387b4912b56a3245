// bellboard's block in the user's tmux configuration.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {UserError} from '../../../core/errors.ts';
import {POPUP_OPTIONS} from './popup.ts';
import {shellQuote} from '../../../core/text.ts';
import {tmuxText} from './tmux.ts';
import {launcherFile} from '../../../store/launcher.ts';
import {run} from '../../../system/run.ts';
import {resolveRealPath} from '../../../system/user-file.ts';
import {filesWith} from '../../../setup/backups.ts';
import {type Change, peekTarget} from '../../../setup/change.ts';
import {hasSegmentLines, SEGMENT_LINES} from './segment.ts';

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

/** The tmux option that keeps the value of `focus-events` from before our block. */
export const FOCUS_BEFORE = '@bellboard_focus_before';

const FOCUS_LINES = `set -gqoF ${FOCUS_BEFORE} '#{focus-events}'
set -g focus-events on`;

/** What the block in the tmux configuration holds. */
export interface TmuxChoices {
  /** Undefined when the user has bound every key that we would take. */
  altKey: string | undefined;
  prefixKey: string | undefined;
  focusEvents: boolean;
  segment: boolean;
}

/** Why the popup cannot be set up here, or undefined when it can. */
export async function whyNoTmux(): Promise<string | undefined> {
  const {ok, stdout} = await run('tmux', ['-V']);
  if (!ok) return 'tmux is not installed.';
  return /^tmux (?:[12]\.|3\.[01]\D*$)/.test(stdout)
    ? `The popup needs tmux 3.2, and this is ${stdout}.`
    : undefined;
}

/** The user's configuration files, in the order in which tmux reads them. `loaded` is what a running server has read. */
export function listConfigFiles(loaded: string[] = []): string[] {
  const bases = [process.env.XDG_CONFIG_HOME ?? '', path.join(os.homedir(), '.config')];
  const usual = [
    path.join(os.homedir(), '.tmux.conf'),
    ...bases.filter((base) => path.isAbsolute(base)).map((base) => path.join(base, 'tmux/tmux.conf')),
  ];
  const givenByFlag = loaded.filter(
    (file) => file.startsWith(os.homedir() + path.sep) && !usual.includes(file),
  );
  return [...new Set([...usual, ...givenByFlag])]
    .filter((file) => fs.existsSync(file))
    .map((file) => {
      // The main file of Oh my tmux! belongs to the framework, and reads the user's file from beside it.
      const local = `${file}.local`;
      return fs.existsSync(local) && SCRIPT_START.test(peekTarget(file)) ? local : file;
    });
}

/** The configuration files that have our block. */
export function findFilesWithBlock(): string[] {
  const files = [...listConfigFiles(), ...filesWith('tmux')].filter((file) => hasTmuxBlock(peekTarget(file)));
  return [...new Map(files.map((file) => [resolveRealPath(file), file])).values()];
}

/** Where the block belongs: in the file that has it, or else in the last file that tmux reads, so that it runs last. */
export function chooseConfigFile(loaded: string[] = []): string {
  return (
    findFilesWithBlock().at(-1) ?? listConfigFiles(loaded).at(-1) ?? path.join(os.homedir(), '.tmux.conf')
  );
}

/** Whether a configuration has our block. */
export function hasTmuxBlock(text: string): boolean {
  return BLOCK.test(text);
}

/** The choices that our block in this configuration was written with; undefined when there is no block. */
export function readChoices(text: string): TmuxChoices | undefined {
  const block = BLOCK.exec(text)?.[0];
  if (block === undefined) return undefined;
  const keys = findBoundKeys(block);
  return {
    altKey: keys.find((key) => key === ALT_KEY),
    prefixKey: keys.find((key) => PREFIX_KEYS.includes(key)),
    focusEvents: block.includes(FOCUS_BEFORE),
    segment: hasSegmentLines(block),
  };
}

/** Whether our block is in the form of release 0.1.0, which took its keys even when a sourced file had bound them. */
export function bindsUnconditionally(text: string): boolean {
  return /^bind (?:-n M-z|[ZBA]) /m.test(BLOCK.exec(text)?.[0] ?? '');
}

const findBoundKeys = (text: string) => [...text.matchAll(BIND_LINE)].map(([, key = '']) => key);

/** The keys for the popup: none that is in `taken`, or that the user's configuration is seen to bind. */
export function findFreeKeys(taken: string[]): Pick<TmuxChoices, 'altKey' | 'prefixKey'> {
  const configs = listConfigFiles().map((file) => peekTarget(file).replace(EVERY_BLOCK, ''));
  const bound = [...taken, ...configs.flatMap(findBoundKeys)];
  const isFree = (key: string) => !bound.includes(key);
  return {altKey: [ALT_KEY].find(isFree), prefixKey: PREFIX_KEYS.find(isFree)};
}

/** Only the server knows what sourced files and plugins have bound, so the block asks it each time that it is read. */
function bindIfFree(table: 'root' | 'prefix', key: string, command: string): string {
  const isFree = `keys=$(tmux list-keys) && ! echo "$keys" | grep -Eq "^bind-key +(-r +)?-T ${table} +${key} "`;
  return `if '${isFree}' {\n  bind ${table === 'root' ? '-n ' : ''}${key} ${command}\n}`;
}

/** Our block, as tmux commands. */
export function formatBlock({altKey, prefixKey, focusEvents, segment}: TmuxChoices): string {
  // `run-shell -C` expands formats, which `display-popup` itself does not. Through `env`, as `-e` needs tmux 3.3.
  const program = `env "BELLBOARD_TMUX_CLIENT=#{client_tty}" ${tmuxText(shellQuote(launcherFile()))} popup`;
  const open = `run-shell -C ${shellQuote(`display-popup ${POPUP_OPTIONS} ${program}`)}`;
  const lines = [
    BEGIN,
    altKey && bindIfFree('root', altKey, open),
    prefixKey && bindIfFree('prefix', prefixKey, open),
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
export function tmuxChange(file: string, choices: TmuxChoices): Change {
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
      if (hasTmuxBlock(text)) return text.replace(BLOCK, () => formatBlock(choices));
      if (SCRIPT_START.test(text) && SCRIPT_END_MARK.test(text))
        return text.replace(SCRIPT_END_MARK, (mark) => formatBlock(choices) + mark);
      return `${text}${text === '' || text.endsWith('\n') ? '' : '\n'}${formatBlock(choices)}`;
    },
  };
}

/** Removes our block, and the line break that had to go before it. */
export function withoutTmuxBlock(file: string, text: string, original: string): string {
  checkBlock(file, text);
  const edited = text.replace(EVERY_BLOCK, '');
  return edited !== text && edited === `${original}\n` ? original : edited;
}
