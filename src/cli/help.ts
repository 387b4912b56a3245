import type {CommandSpec} from '../core/command.ts';
import {COMMAND_GROUPS} from './command-table.ts';

function columns(rows: [string, string][]): string[] {
  const width = Math.max(10, ...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`);
}

/** Each flag as it is typed, with its help. */
export function flagRows({flags = {}}: CommandSpec): [string, string][] {
  return Object.entries(flags).map(([name, {value, help}]) => [
    value ? `--${name} ${value}` : `--${name}`,
    help,
  ]);
}

/** The text of `bellboard --help`. */
export function formatOverview(): string {
  return [
    'See which coding agent needs you, and answer it with one key.',
    '',
    ...columns([
      ['bellboard', 'open the board'],
      ['bellboard setup', 'connect it to your agents'],
      ['bellboard demo', 'try it on made-up sessions'],
    ]),
    ...Object.entries(COMMAND_GROUPS).flatMap(([heading, specs]) => [
      '',
      heading,
      ...columns(specs.map(({name, summary}) => [name, summary])),
    ]),
    '',
    "Run `bellboard COMMAND --help` for a command's arguments, or `bellboard --version`.",
  ].join('\n');
}

/** The text of `bellboard COMMAND --help`. */
export function formatCommandHelp(spec: CommandSpec): string {
  const flags = flagRows(spec);
  const usage = ['bellboard', spec.name, spec.args, flags.length > 0 && '[FLAGS]'].filter(Boolean).join(' ');
  return [
    `${usage}\n\n${spec.summary}`,
    ...(spec.examples ? ['', 'Examples', ...spec.examples.map((example) => `  bellboard ${example}`)] : []),
    ...(flags.length > 0 ? ['', 'Flags', ...columns(flags)] : []),
  ].join('\n');
}
