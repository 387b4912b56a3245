import {RISK_NAMES} from './settings/approvals.ts';
import type {Settings} from './settings/schema.ts';

/** The rest of one simple command. It is bounded, so that a hostile command cannot make a pattern slow. */
const ARGS = String.raw`(?:[^\n;&|]{0,400}\s)?`;
const END = String.raw`(?![\w.-])`;
const SHELL = String.raw`(?:sudo\s(?:-\S+\s){0,3})?(?:/usr)?(?:/bin/)?(?:ba|z|da|fi|k)?sh${END}`;

/** Narrow on purpose: a flag that shows on harmless commands is soon ignored. */
const BUILT_IN: Record<(typeof RISK_NAMES)[number], string[]> = {
  'force-push': [
    String.raw`\bgit\s(?:-[Cc]\s\S{1,200}\s|--\S{1,200}\s){0,3}push\s${ARGS}(?:--force(?:-with-lease)?${END}|--mirror${END}|-[uqvn]*f[uqvn]*${END}|\+\w)`,
  ],
  'recursive-delete': [
    String.raw`(?<![\w.-]|git\s)rm\s${ARGS}(?:-[dfiIv]{0,4}[rR][dfiIv]{0,4}|--recursive)${END}`,
    String.raw`\bfind\s${ARGS}-delete${END}`,
    String.raw`\bgit\sclean\s${ARGS}-(?=[a-z]{0,4}f)[dfqx]{1,5}${END}`,
    String.raw`\bRemove-Item\s${ARGS}-Recurse\b`,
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
    String.raw`\.ssh/id_\w{1,20}${END}|\.aws/credentials\b|\.(?:netrc|pgpass|git-credentials)\b`,
    String.raw`\b(?:gh\sauth\stoken|secretsmanager\sget-secret-value|kubectl\sget\ssecrets?)${END}`,
  ],
  'download-to-shell': [
    String.raw`\b(?:curl|wget)\s[^\n;|]{0,400}\|\s?${SHELL}`,
    String.raw`\b(?:${SHELL}|eval|source)\s(?:-c\s)?["']?[<$]\(\s?(?:curl|wget)\s`,
  ],
};

/** The names of the risk flags that a shell command raises. */
export function risksOf(command: string, {off, extra}: Settings['approvals']['risks']): string[] {
  const joined = command.replaceAll('\\\n', ' ').replace(/[ \t]+/g, ' ');
  const builtIn = RISK_NAMES.filter(
    (name) => !off.includes(name) && new RegExp(BUILT_IN[name].join('|')).test(joined),
  );
  const own = Object.entries(extra).filter(([, pattern]) => new RegExp(pattern).test(command));
  return [...new Set([...builtIn, ...own.map(([name]) => name)])];
}
