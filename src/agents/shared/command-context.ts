import type {RequestContext, RequestWarning} from '../../core/request.ts';
import {type Folders, resolvePath, locationWarnings, nameWarnings} from './paths.ts';

const MAX_SCANNED = 20_000;
const MAX_PATHS = 200;
const MAX_PATH_WARNINGS = 5;

const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*['"]?(\w{1,40})\b['"]?(.{0,300})\n(?:[^]*?\n)??\t*\1$/gm;
/** A comment, a redirection, the end of a simple command, or a word. */
const TOKEN =
  /#.*|(\d?(?:&>>?|>[>|&]?|<+&?))|([;&|()\n`])|((?:'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|[^\s;&|()<>'"`\\])+)/g;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])/g;
/** Words that may stand before the program's name. */
const PREFIX = /^(?:\w+=|(?:sudo|env|time|nohup|command|exec|if|then|else|do|while|[!{])$)/;
const WRITING_PROGRAM = /^(?:rm|rmdir|mv|cp|ln|tee|touch|mkdir|chmod|chown|truncate|shred)$/;
const READING_PROGRAM = /^(?:cd|cat|head|tail|less|ls|find|wc|diff|stat|source|sed|grep|rg|awk)$/;
/** Their first operand is a pattern or a script. */
const PATTERN_PROGRAM = /^(?:sed|grep|rg|awk)$/;
/** Their options whose value is the next word: a pattern or a script for `-e`, and otherwise a count or a filter. */
const OPTION_WITH_VALUE = /^(?:(?:grep|rg) -[eABCmgt]|sed -e|awk -[Fv])$/;
const HARMLESS_DEVICE = /^\/dev\/(?:null|zero|u?random|tty|std(?:in|out|err)|fd\/\d+)$/;

/** A word that may be a path. `access` is unknown for the arguments of most programs. */
interface Operand {
  word: string;
  access: 'read' | 'write' | 'unknown';
  changesFolder: boolean;
}

/** A parenthesis starts or ends a subshell, whose `cd` does not outlast it. */
type CommandPart = Operand | '(' | ')';

/**
 * The folder in which a shell command runs, and where the paths in it lead. This reads the command as plain words,
 * and runs nothing, so it cannot see a path that a variable, a wildcard or a program produces.
 */
export function commandContext(command: string, folders: Folders): RequestContext {
  const scanned = command.slice(0, MAX_SCANNED);
  const parts = scanCommand(scanned.replace(HERE_DOCUMENT, '$2')).slice(0, MAX_PATHS);
  const notes = [];
  if (/\$\((?!\()|`|[<>]\(/.test(scanned.replace(/'[^']*'/g, '')))
    notes.push('A nested command cannot be checked before it runs.');
  if (parts.some((part) => typeof part === 'object' && part.access === 'write' && /[*?[]/.test(part.word)))
    notes.push('The files that a wildcard matches were not checked.');
  return {warnings: [...folderWarnings(folders), ...operandWarnings(parts, folders)], notes};
}

function folderWarnings(folders: Folders): RequestWarning[] {
  const {targetName, isOutside} = resolvePath(folders.cwd, folders);
  if (isOutside) return [{flag: 'outside-project', text: `Runs in ${targetName}, outside the project.`}];
  return targetName === '.'
    ? []
    : [{flag: 'other-folder', text: `Runs in ${targetName}, not in the project's root.`}];
}

function operandWarnings(parts: CommandPart[], folders: Folders): RequestWarning[] {
  const warnings = new Map<string, RequestWarning>();
  let cwd = resolvePath(folders.cwd, folders).target;
  const outerFolders: string[] = [];
  for (const part of parts) {
    if (part === '(') outerFolders.push(cwd);
    if (part === ')') cwd = outerFolders.pop() ?? cwd;
    if (typeof part === 'string') continue;
    const {word, access, changesFolder} = part;
    const written = word.replace(/^\$(?:HOME|\{HOME\})(?=\/|$)/, '~');
    if (written.includes('$') || HARMLESS_DEVICE.test(written)) continue;
    const resolved = resolvePath(written, {...folders, cwd});
    if (changesFolder) cwd = resolved.target;
    // An unknown program's argument may be no path at all, unless a link of that name is in the project.
    const seemsInside = !/^[/~]|^\.\./.test(written);
    const isWorthWarning = resolved.isOutside && (access !== 'unknown' || (seemsInside && resolved.isLinked));
    // Risk flags already cover a command that names secrets.
    const byName =
      access === 'write' ? nameWarnings(resolved, access).filter(({flag}) => flag !== 'secret-file') : [];
    for (const warning of [...(isWorthWarning ? locationWarnings(resolved) : []), ...byName])
      warnings.set(warning.text, warning);
  }
  const all = [...warnings.values()];
  const [next, ...others] = all.slice(MAX_PATH_WARNINGS);
  if (!next || others.length === 0) return all;
  return [
    ...all.slice(0, MAX_PATH_WARNINGS),
    {flag: next.flag, text: `There are ${others.length + 1} more such paths.`},
  ];
}

function scanCommand(command: string): CommandPart[] {
  const parts: CommandPart[] = [];
  let [program, redirection, option] = ['', '', ''];
  let [expectsPattern, editsInPlace] = [false, false];
  for (const [, operator, end, quoted] of command.replaceAll('\\\n', '').matchAll(TOKEN)) {
    if (end) [program, option, editsInPlace] = ['', '', false];
    if (end === '(' || end === ')') parts.push(end);
    if (quoted === undefined) {
      redirection = operator ?? '';
      continue;
    }
    const word = quoted.replace(QUOTED, '$1$2$3');
    if (redirection) {
      const access = redirection.includes('>') ? 'write' : 'read';
      if (!/&$|<</.test(redirection)) parts.push({word, access, changesFolder: false});
      redirection = '';
    } else if (program === '') {
      if (!PREFIX.test(word)) program = word.slice(word.lastIndexOf('/') + 1);
      expectsPattern = PATTERN_PROGRAM.test(program);
    } else if (option) {
      if (option === '-e') expectsPattern = false;
      option = '';
    } else if (word === '' || word.startsWith('-')) {
      if (OPTION_WITH_VALUE.test(`${program} ${word}`)) option = word;
      editsInPlace ||= program === 'sed' && /^(?:-[a-zA-Z]*i|--in-place)/.test(word);
    } else if (expectsPattern) {
      expectsPattern = false;
    } else {
      parts.push({
        word,
        access: editsInPlace ? 'write' : guessAccess(program),
        changesFolder: program === 'cd',
      });
    }
  }
  return parts;
}

function guessAccess(program: string): Operand['access'] {
  if (WRITING_PROGRAM.test(program)) return 'write';
  return READING_PROGRAM.test(program) ? 'read' : 'unknown';
}
