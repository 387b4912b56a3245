import os from 'node:os';
import {isDeepStrictEqual} from 'node:util';
import {listSettings, valueUnder} from '../../settings/model/catalog.ts';
import {readSettings} from '../../settings/read.ts';
import {build} from '../../store/bundles.ts';

/** A text for a bug report: versions, findings and changed settings, without secrets, names or addresses. */
export function formatReport(
  checks: {name: string; level: string; text: string}[],
  notes: string[] = [],
): string {
  const {settings} = readSettings();
  const changed = listSettings()
    .map((setting) => ({...setting, value: valueUnder(settings, setting.key)}))
    .filter(({value, fallback}) => !isDeepStrictEqual(value, fallback));
  // Free text can hold anything, such as a token in a command.
  const isPlain = ({value, choices}: (typeof changed)[number]) =>
    typeof value === 'boolean' || typeof value === 'number' || choices.length > 0;
  const privateWords = changed.filter((setting) => !isPlain(setting)).flatMap(({value}) => listWords(value));

  const {TERM, TERM_PROGRAM, XDG_CURRENT_DESKTOP, XDG_SESSION_TYPE, TMUX, SSH_CONNECTION} = process.env;
  const layers = [TMUX && 'tmux', SSH_CONNECTION && 'ssh'];
  const terminalInfo = [TERM, TERM_PROGRAM, XDG_CURRENT_DESKTOP, XDG_SESSION_TYPE, ...layers];
  return [
    `bellboard ${build.version}, Node ${process.version}, ${os.type()} ${os.release()} ${process.arch}`,
    `Terminal: ${[...new Set(terminalInfo)].filter(Boolean).join(', ')}`,
    ...notes,
    '',
    ...checks.map(({name, level, text}) => redact(`[${level}] ${name}: ${text}`, privateWords)),
    '',
    `Changed settings:${changed.length > 0 ? '' : ' none'}`,
    ...changed.map((setting) => `  ${setting.name}: ${isPlain(setting) ? String(setting.value) : '(set)'}`),
  ].join('\n');
}

/** Every text and key in a value, and the host of each address. */
function listWords(value: unknown): string[] {
  if (typeof value === 'string') return [value, ...(URL.canParse(value) ? [new URL(value).hostname] : [])];
  if (typeof value !== 'object' || value === null) return [];
  return [...(Array.isArray(value) ? [] : Object.keys(value)), ...Object.values(value).flatMap(listWords)];
}

function redact(line: string, privateWords: string[]): string {
  const names = [os.hostname(), process.env.USER, process.env.USERNAME, ...privateWords];
  const patterns = names
    .filter((name): name is string => !!name && name.length > 1)
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[^\w ]/g, '\\$&'));
  return (
    line
      .replaceAll(os.homedir(), '~')
      .replace(/(?<= hooks: )(?!~[/\\]\.).+(?=[/\\]\.\w+[/\\]\S+ sets )/, 'PROJECT')
      // A refused value is in no setting, and may be a secret under the wrong key.
      .replace(/(: "[^"]*" is )[["{].*/, '$1not valid.')
      .replace(/\b[a-z]+:\/\/\S+|[\w.+-]+@[\w.-]+|\b\d{1,3}(?:\.\d{1,3}){3}\b/g, '…')
      .replace(new RegExp(`(?<![a-z\\d])(?:${patterns.join('|') || '(?!)'})(?![a-z\\d])`, 'gi'), '…')
  );
}
