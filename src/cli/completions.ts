import {listSettings} from '../settings/model/catalog.ts';
import {shellQuote} from '../core/text.ts';
import type {CommandSpec, FlagSpec} from '../core/command.ts';
import {COMMANDS} from './command-table.ts';

const COMMON_FLAGS: Record<string, FlagSpec> = {
  help: {help: 'Show its arguments.'},
  'no-color': {help: 'Use no colour.'},
};

const KEY_ACTIONS = ['get', 'set', 'unset'];

const listFlags = (spec: CommandSpec) => Object.entries({...spec.flags, ...COMMON_FLAGS});
const settingNames = () => listSettings().map(({name}) => name);

/** The arms of a `case` on "COMMAND PREVIOUS-WORD", which bash and zsh share. The first that matches gives the words. */
function caseArms(): string {
  const arms: [pattern: string, words: string[]][] = [
    [KEY_ACTIONS.map((action) => `'config ${action}'`).join('|'), settingNames()],
    ...COMMANDS.flatMap((spec): [string, string[]][] => {
      const flags = listFlags(spec).map(([name]) => `--${name}`);
      const values = listFlags(spec).filter(([, {value}]) => value);
      return [
        ...values.map(([name, {choices = []}]): [string, string[]] => [`'${spec.name} --${name}'`, choices]),
        ...(spec.words
          ? [[`'${spec.name} ${spec.name}'`, [...spec.words, ...flags]] as [string, string[]]]
          : []),
        [`'${spec.name} '*`, flags],
      ];
    }),
  ];
  return arms
    .map(([pattern, words]) => `    ${pattern}) choices=${shellQuote(words.join(' '))} ;;`)
    .join('\n');
}

const bash = () => `_bellboard() {
  local choices=
  if [ "$COMP_CWORD" = 1 ]; then
    choices='${COMMANDS.map(({name}) => name).join(' ')} --help --version'
  else case "\${COMP_WORDS[1]} \${COMP_WORDS[COMP_CWORD - 1]}" in
${caseArms()}
  esac; fi
  COMPREPLY=($(compgen -W "$choices" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -F _bellboard bellboard`;

const zsh = () => `#compdef bellboard
_bellboard() {
  local choices=
  local -a verbs=(
${COMMANDS.map(({name, summary}) => `    ${shellQuote(`${name}:${summary}`)}`).join('\n')}
  )
  if (( CURRENT == 2 )); then
    _describe command verbs
    return
  fi
  case "$words[2] $words[CURRENT - 1]" in
${caseArms()}
  esac
  compadd -- \${=choices}
}
# Works both from a folder of $fpath and when it is sourced.
if [[ $funcstack[1] == _bellboard ]]; then _bellboard; else compdef _bellboard bellboard; fi`;

function fish(): string {
  const complete = (when: string, ...options: string[]) =>
    ['complete -c bellboard -n', ...[when, ...options].map(shellQuote)].join(' ');
  return [
    'function __bellboard_after',
    '  string match -qr -- "^\\S+ ?$argv\\$" (string join " " -- (commandline -opc))',
    'end',
    'complete -c bellboard -f',
    complete(`__bellboard_after "config (${KEY_ACTIONS.join('|')})"`, '-a', settingNames().join(' ')),
    ...COMMANDS.flatMap((spec) => [
      complete('__fish_use_subcommand', '-a', spec.name, '-d', spec.summary),
      ...(spec.words ? [complete(`__bellboard_after ${spec.name}`, '-a', spec.words.join(' '))] : []),
      ...listFlags(spec).map(([name, {help, value, choices = []}]) =>
        complete(
          `__bellboard_after "${spec.name}( .*)?"`,
          '-l',
          name,
          '-d',
          help,
          ...(value ? ['-xa', choices.join(' ')] : []),
        ),
      ),
    ]),
  ].join('\n');
}

/** The completion script of each shell, made from the table of commands. */
export const COMPLETIONS = new Map([
  ['bash', bash],
  ['zsh', zsh],
  ['fish', fish],
]);
