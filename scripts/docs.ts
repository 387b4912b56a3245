// Fills the generated parts of the manual from the tables that drive the program. With --check, it only compares.
import fs from 'node:fs';
import path from 'node:path';
import {flagRows} from '../src/cli/help.ts';
import type {CommandSpec} from '../src/core/command.ts';
import {COMMAND_GROUPS} from '../src/cli/command-table.ts';
import {listSettings} from '../src/settings/model/catalog.ts';
import {KEY_GROUPS} from '../src/tui/keys.ts';

const code = (text: string) => `\`${text}\``;

function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(headings), `|${'---|'.repeat(headings.length)}`, ...rows.map(line)].join('\n');
}

function describeCommand(spec: CommandSpec): string[] {
  const flags = flagRows(spec).map(([flag, help]) => [code(flag), help]);
  const examples = spec.examples?.map((example) => `bellboard ${example}`);
  return [
    `### ${code([spec.name, spec.args].filter(Boolean).join(' '))}`,
    spec.summary,
    ...(flags.length > 0 ? [table(['Flag', 'Effect'], flags)] : []),
    ...(examples ? [['```sh', ...examples, '```'].join('\n')] : []),
  ];
}

function describeSettings(): string[] {
  const sectionOf = ({key}: {key: string[]}) => (key.length > 1 ? key[0] : 'General');
  const settings = listSettings();
  return [...new Set(settings.map(sectionOf))].flatMap((section) => {
    const rows = settings
      .filter((setting) => sectionOf(setting) === section)
      .map(({name, fallback, description}) => [code(name), code(JSON.stringify(fallback)), description]);
    return [`### ${section}`, table(['Key', 'Default', 'Meaning'], rows)];
  });
}

function describeKeys(): string[] {
  return KEY_GROUPS.map(({title, bindings}) =>
    table(
      [title, ''],
      bindings.map(({shown, help}) => [code(shown), help]),
    ),
  );
}

/** Each goes between `<!-- NAME -->` and `<!-- /NAME -->` in its page. */
const PARTS = [
  {
    page: 'docs/commands.md',
    name: 'commands',
    blocks: Object.entries(COMMAND_GROUPS).flatMap(([group, specs]) => [
      `## ${group}`,
      ...specs.flatMap(describeCommand),
    ]),
  },
  {page: 'docs/settings.md', name: 'settings', blocks: describeSettings()},
  {page: 'docs/board.md', name: 'keys', blocks: describeKeys()},
];

for (const {page, name, blocks} of PARTS) {
  const file = path.join(import.meta.dirname, '..', page);
  const text = fs.readFileSync(file, 'utf8');
  const marked = new RegExp(`(?<=<!-- ${name} -->)[^]*(?=<!-- /${name} -->)`);
  if (!marked.test(text)) throw new Error(`${page} lacks <!-- ${name} --> and <!-- /${name} -->.`);
  const wanted = text.replace(marked, () => `\n\n${blocks.join('\n\n')}\n\n`);
  if (wanted === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${page} is out of date. Run \`npm run docs\`.`);
    process.exitCode = 1;
  } else {
    fs.writeFileSync(file, wanted);
  }
}
