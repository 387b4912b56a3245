// Finds, reads and edits bellboard's block in the user's tmux configuration files.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {UserError} from '../core/errors.ts';
import {OPTIONS} from '../device/terminal/tmux/tmux.ts';
import {resolveRealPath} from '../system/user-file.ts';
import {listFilesWith} from './backups.ts';
import {type Change, peekConfigText} from './change.ts';
import {BLOCK_END, formatBlock, KEYS_NOTE, type TmuxChoices} from '../device/terminal/tmux/block.ts';

const BLOCK = /(?<=^\uFEFF?)# >>> bellboard\b(?:(?!^# >>> bellboard\b)[^])*?^# <<< bellboard\b.*(?:\r?\n|$)/m;
/** A merge of dotfiles can leave the block in twice. */
const EVERY_BLOCK = new RegExp(BLOCK, 'gm');

// Oh my tmux! also runs its files as shell scripts. Only what stands before this end mark is hidden from the shell.
const SCRIPT_START = /^# : << ?'EOF'/;
const SCRIPT_END_MARK = /^# EOF\r?$/m;

const ALT_KEY = 'M-z';
const PREFIX_KEYS = ['Z', 'B', 'A'];
const SIDEBAR_KEYS = ['S', 'V', 'W'];
const BACK_KEYS = ['BSpace', 'G', 'O'];
const BIND_LINE =
  /^[ \t]*bind(?:-key)?(?:\s+-[nr]*[NT]\s*(?:'[^']*'|"[^"]*"|\S+)|\s+-[nr]+)*\s+["']?([\w-]+)/gm;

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
      return fs.existsSync(local) && SCRIPT_START.test(peekConfigText(file)) ? local : file;
    });
}

/** The configuration files that have our block. */
export function findFilesWithBlock(): string[] {
  const files = [...listConfigFiles(), ...listFilesWith('tmux')].filter((file) =>
    hasTmuxBlock(peekConfigText(file)),
  );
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
    sidebarKey: keys.find((key) => SIDEBAR_KEYS.includes(key)),
    backKey: keys.find((key) => BACK_KEYS.includes(key)),
    focusEvents: block.includes(OPTIONS.focusBefore),
    segment: block.includes(OPTIONS.widenedTo),
  };
}

/** Whether the configuration has a block from an earlier release, which lacks some keys or takes them without asking. */
export function hasOutdatedBlock(text: string): boolean {
  return BLOCK.exec(text)?.[0].includes(KEYS_NOTE) === false;
}

const findBoundKeys = (text: string) => [...text.matchAll(BIND_LINE)].map(([, key = '']) => key);

/** The keys to bind: none that is in `taken`, or that the user's configuration is seen to bind. */
export function findFreeKeys(taken: string[]): Omit<TmuxChoices, 'focusEvents' | 'segment'> {
  const configs = listConfigFiles().map((file) => peekConfigText(file).replace(EVERY_BLOCK, ''));
  const bound = [...taken, ...configs.flatMap(findBoundKeys)];
  const isFree = (key: string) => !bound.includes(key);
  return {
    altKey: [ALT_KEY].find(isFree),
    prefixKey: PREFIX_KEYS.find(isFree),
    sidebarKey: SIDEBAR_KEYS.find(isFree),
    backKey: BACK_KEYS.find(isFree),
  };
}

function checkBlock(file: string, text: string): void {
  if (!text.replace(EVERY_BLOCK, '').includes('# >>> bellboard')) return;
  throw new UserError(`${file}: the line "${BLOCK_END}" is missing. Put it back after bellboard's lines.`);
}

/** A tmux key by the name that a keyboard gives it. */
export function nameKey(key: string): string {
  return key.replace(ALT_KEY, 'Alt+Z').replace('BSpace', 'Backspace');
}

/** Adds our block at the end of the configuration, or renews it where it is. */
export function tmuxChange(file: string, choices: TmuxChoices): Change {
  const {altKey, prefixKey} = choices;
  const keys = [altKey && 'Alt+Z', prefixKey && `prefix ${prefixKey}`].filter(Boolean);
  const optionKeyNote =
    process.platform === 'darwin'
      ? 'If Option+Z types Ω, set your terminal to use Option as Meta or Esc+.'
      : undefined;
  const parts = [
    keys.length > 0 && `the popup on ${keys.join(' and on ')}`,
    choices.sidebarKey && `the sidebar on prefix ${choices.sidebarKey}`,
    choices.backKey && `going back from a jump on prefix ${nameKey(choices.backKey)}`,
    choices.focusEvents && 'focus events',
    choices.segment && 'a count of waiting sessions in the status bar',
  ];
  return {
    file,
    part: 'tmux',
    summary: `tmux: ${parts.filter(Boolean).join(', ')}.`,
    followUp: choices.altKey ? optionKeyNote : 'Alt+Z has a binding of yours in tmux, and keeps it.',
    edit(text) {
      if (text.startsWith('\uFEFF'))
        throw new UserError(`${file}: tmux ignores a file with a byte order mark. Save it without one.`);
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
