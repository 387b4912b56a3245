import {RISK_NAMES} from '../settings.ts';
import type {Settings} from '../../core/settings.ts';
import {countLineBreaks} from '../../core/text.ts';

/** The rest of one simple command. It is bounded, so that a hostile command cannot make a pattern slow. */
const ARGS = String.raw`(?:[^\n;&|]{0,400}\s)?`;
const END = String.raw`(?![\w.-])`;
const SHELL = String.raw`(?:sudo\s(?:-\S+\s){0,3})?(?:/usr)?(?:/bin/)?(?:ba|z|da|fi|k)?sh${END}`;
/** The Cyrillic and Greek letters that look like Latin ones. */
const LOOK_ALIKE = String.raw`[\u0405\u0406\u0408\u0410\u0412\u0415\u041a\u041c-\u041e\u0420-\u0422\u0425\u0430\u0435\u043e\u0440\u0441\u0443\u0445\u0455\u0456\u0458\u04bb\u04cf\u0501\u051b\u051d\u0391\u0392\u0395-\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a5\u03a7\u03bd\u03bf]`;

/** PowerShell and cmd ignore case. This makes a pattern without escapes or classes do the same. */
const anyCase = (pattern: string) =>
  pattern.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const POWERSHELL_DOWNLOAD = anyCase('(?:irm|iwr|invoke-restmethod|invoke-webrequest|curl|wget)');
const POWERSHELL_EVAL = anyCase('(?:iex|invoke-expression)');

/** Narrow on purpose: a flag that shows on harmless commands is soon ignored. */
const BUILT_IN: Record<(typeof RISK_NAMES)[number], string[]> = {
  'force-push': [
    String.raw`\bgit(?:\.exe)?\s(?:-[Cc]\s\S{1,200}\s|--\S{1,200}\s){0,3}push\s${ARGS}(?:--force(?:-with-lease)?${END}|--mirror${END}|-[uqvn]*f[uqvn]*${END}|\+\w)`,
  ],
  'recursive-delete': [
    String.raw`(?<![\w.-]|git\s)rm\s${ARGS}(?:-[dfiIv]{0,4}[rR][dfiIv]{0,4}|--recursive)${END}`,
    String.raw`\bfind\s${ARGS}-delete${END}`,
    String.raw`\bgit(?:\.exe)?\sclean\s${ARGS}-(?=[a-z]{0,4}f)[dfqx]{1,5}${END}`,
    String.raw`(?<![\w.-]|git\s)${anyCase('(?:remove-item|ri|rm|rmdir|rd|del|erase)')}\s${ARGS}-${anyCase('(?:rec(?:urse)?)')}\b`,
    String.raw`\b${anyCase('remove-item')}\s${ARGS}-[rR]${END}`,
    String.raw`(?<![\w.-])${anyCase('(?:rd|rmdir|del|erase)')}\s${ARGS}(?:/[fqFQ]){0,2}/[sS](?:/[fqFQ]){0,2}(?![\w./-])`,
  ],
  production: [
    String.raw`\s--prod(?:uction)?${END}(?<!\b(?:npm|pnpm|yarn|bun)\s(?:install|i|ci|prune|audit)\s[^\n;&|]{0,100})`,
    String.raw`(?<!\b(?:grep|rg|echo))\s(?:--(?:env|environment|stage|context|profile|namespace|target)|-[en])[=\s]["']?prod(?:uction)?\b`,
    String.raw`\b(?:RAILS|RACK|APP|MIX|DEPLOY)_ENV=["']?prod(?:uction)?\b`,
    String.raw`\bdeploy(?::|\s${ARGS})prod(?:uction)?${END}`,
  ],
  migration: [
    String.raw`\b(?:db:(?:migrate|rollback|drop|reset)|migrate:(?:latest|up|down|rollback|fresh|reset))${END}`,
    String.raw`\b(?:manage\.py|artisan|flyway|run)\smigrate${END}`,
    String.raw`\b(?:prisma\s(?:migrate\s(?:deploy|dev|reset)|db\spush)|alembic\s(?:up|down)grade)${END}`,
    String.raw`\b(?:DROP|TRUNCATE|drop|truncate)\s(?:TABLE|DATABASE|SCHEMA|table|database|schema)\b`,
  ],
  secrets: [
    String.raw`(?<![\w.-])\.env(?:\.(?:local|prod|production))?${END}`,
    String.raw`\.ssh[/\\]id_\w{1,20}${END}|\.aws[/\\]credentials\b|\.(?:netrc|pgpass|git-credentials)\b`,
    String.raw`\b(?:gh\sauth\stoken|secretsmanager\sget-secret-value|kubectl\sget\ssecrets?)${END}`,
  ],
  // The letter of an escape such as \n or %s is no part of the word that follows.
  'look-alike-letters': [String.raw`(?<![\\%])[A-Za-z]${LOOK_ALIKE}|${LOOK_ALIKE}[A-Za-z]`],
  'download-to-shell': [
    String.raw`\b${POWERSHELL_DOWNLOAD}\s[^\n;|]{0,400}\|\s?${POWERSHELL_EVAL}${END}`,
    String.raw`\b${POWERSHELL_EVAL}\s?\({1,2}\s?${POWERSHELL_DOWNLOAD}\s`,
    String.raw`\b(?:curl|wget)\s[^\n;|]{0,400}\|\s?${SHELL}`,
    String.raw`\b(?:${SHELL}|eval|source)\s(?:-c\s)?["']?[<$]\(\s?(?:curl|wget)\s`,
  ],
};

type RiskSettings = Settings['approvals']['risks'];

/** Text in a command that raises a risk flag. */
export interface RiskMatch {
  name: string;
  /** Offsets into the command. */
  start: number;
  end: number;
  /** The line on which it starts, counted from 1. */
  line: number;
}

/** Twice what Linux passes to a program as one argument. A longer command is flagged instead of searched to its end. */
const MAX_SEARCHED = 256 * 1024;
const MAX_MATCHES_PER_FLAG = 50;
/** What a shell reads as one space. */
const BLANKS = /(?:[ \t]|\\\n)+/g;

/** Where a shell command raises risk flags: flag by flag, and each flag's matches in order. */
export function findRisks(command: string, {off, extra}: RiskSettings): RiskMatch[] {
  const searched = command.slice(0, MAX_SEARCHED);
  const joined = searched.replace(BLANKS, ' ');
  const builtIn = RISK_NAMES.filter((name) => !off.includes(name)).flatMap((name) => {
    const toOriginal = offsetsBeforeJoining(searched);
    return search(name, BUILT_IN[name].join('|'), joined).map(({start, end}) => ({
      name,
      start: toOriginal(start),
      end: toOriginal(end),
    }));
  });
  const own = Object.entries(extra).flatMap(([name, pattern]) => search(name, pattern, searched));
  const rest =
    command.length > MAX_SEARCHED ? [{name: 'too-long', start: MAX_SEARCHED, end: MAX_SEARCHED}] : [];
  return [...builtIn, ...own, ...rest].map((match) => ({
    ...match,
    line: countLineBreaks(command, match.start) + 1,
  }));
}

/** The names of the risk flags that a shell command raises. */
export function listRisks(command: string, settings: RiskSettings): string[] {
  return [...new Set(findRisks(command, settings).map(({name}) => name))];
}

function search(name: string, pattern: string, text: string): Omit<RiskMatch, 'line'>[] {
  const matches = [];
  for (const {index, 0: found} of text.matchAll(new RegExp(pattern, 'g'))) {
    // Some patterns begin with the space or line break before an option.
    const end = index + found.length;
    matches.push({name, start: end - found.trimStart().length, end});
    if (matches.length === MAX_MATCHES_PER_FLAG) break;
  }
  return matches;
}

/** Maps offsets in the text with its `BLANKS` joined back to the text itself. Call the result with rising offsets. */
function offsetsBeforeJoining(text: string): (offset: number) => number {
  const runs = text.matchAll(BLANKS);
  let run = runs.next().value;
  let removed = 0;
  return (offset) => {
    for (; run && run.index < offset + removed; run = runs.next().value) removed += run[0].length - 1;
    return offset + removed;
  };
}
