// Fills the generated parts of the manual from the tables that drive the program. With --check, it only compares.
import fs from 'node:fs';
import path from 'node:path';
import {flagRows} from '../src/cli/help.ts';
import type {CommandSpec} from '../src/core/command.ts';
import {COMMAND_GROUPS} from '../src/cli/command-table.ts';
import {listSettings} from '../src/settings/model/catalog.ts';
import {KEY_GROUPS} from '../src/tui/keys.ts';
import {AGENTS, type AgentSupport, SCENARIOS} from '../test/e2e/agents/support-table.ts';

const code = (text: string) => `\`${text}\``;

/** A list item for the command, with an item for each flag under it. */
function describeCommand(spec: CommandSpec): string {
  return [
    `- ${code([spec.name, spec.args].filter(Boolean).join(' '))}: ${spec.summary}`,
    ...flagRows(spec).map(([flag, help]) => `  - ${code(flag)}: ${help}`),
  ].join('\n');
}

function describeSettings(): string[] {
  const sectionOf = ({key}: {key: string[]}) => (key.length > 1 ? key[0] : 'General');
  const settings = listSettings();
  return [...new Set(settings.map(sectionOf))].flatMap((section) => {
    const items = settings
      .filter((setting) => sectionOf(setting) === section)
      .map(
        ({name, fallback, description}) =>
          `- ${code(name)} (${code(JSON.stringify(fallback))}): ${description}`,
      );
    return [`### ${section}`, items.join('\n')];
  });
}

function describeKeys(): string[] {
  return KEY_GROUPS.flatMap(({title, bindings}) => [
    `### ${title}`,
    bindings.map(({shown, help}) => `- ${code(shown)}: ${help}`).join('\n'),
  ]);
}

function describeAgents(): string[] {
  const agents: AgentSupport[] = Object.values(AGENTS);
  const cell = ({lacks = {}, notes = {}}: AgentSupport, scenario: string) =>
    lacks[scenario] ? `no: ${lacks[scenario]}` : ['yes', notes[scenario]].filter(Boolean).join(', ');
  const rows = Object.entries(SCENARIOS).map(([scenario, name]) => [
    name,
    ...agents.map((agent) => cell(agent, scenario)),
  ]);
  const headings = ['', ...agents.map(({name}) => name)];
  return [
    [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
  ];
}

/** Each goes between `<!-- NAME -->` and `<!-- /NAME -->` in its page. */
const PARTS = [
  {
    page: 'docs/commands.md',
    name: 'commands',
    blocks: Object.entries(COMMAND_GROUPS).flatMap(([group, specs]) => [
      `## ${group}`,
      specs.map(describeCommand).join('\n'),
    ]),
  },
  {page: 'docs/settings.md', name: 'settings', blocks: describeSettings()},
  {page: 'docs/commands.md', name: 'keys', blocks: describeKeys()},
  {page: 'docs/agents.md', name: 'agents', blocks: describeAgents()},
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
