import {isDeepStrictEqual} from 'node:util';
import {UserError} from '../../core/errors.ts';
import {listSettings, type Setting, startsWith, valueUnder} from '../model/catalog.ts';
import {describeUnknown} from '../model/problems.ts';
import {settingsJsonSchema} from '../model/schema.ts';
import type {Settings} from '../../core/settings.ts';
import {reveal} from '../../core/text.ts';
import {findAgentConfigs, hooksChange, isInstalled} from '../../setup/agent-configs.ts';
import {readSettingsData, writeSetting} from '../write.ts';
import {readSettings, settingsFile} from '../read.ts';
import {gap, span} from '../../core/terminal-text/line.ts';
import {removeStaleText} from '../../sessions/cleanup/after-command.ts';
import type {RunCommand} from '../../core/command.ts';
import {withSubcommands} from '../../core/subcommands.ts';
import {applyAll, previewAll} from '../../setup/plan.ts';
import {announce, print, say} from '../../system/prompts.ts';

const runSubcommand = withSubcommands(
  'config',
  {
    get: {args: ['KEY'], run: (_, name) => get(name)},
    set: {args: ['KEY', 'VALUE'], run: (_, name, value) => set(name, value)},
    unset: {args: ['KEY'], run: (_, name) => unset(name)},
    schema: {run: () => console.log(settingsJsonSchema())},
  },
  {
    byDefault: () => list(listSettings()),
    explain: ({args: [word]}, expected) =>
      expected
        ? `Use \`bellboard config ${[word, ...expected].join(' ')}\`, and quote a value with spaces.`
        : `config has no action "${word}". Use get, set, unset or schema.`,
  },
);

export const run: RunCommand = async (invocation) => {
  await runSubcommand(invocation);
  for (const problem of readSettings().problems) console.error(`bellboard: ${problem}`);
};

/** The key that a name stands for, and the settings at or under it. The entries of a table may have dots in their names. */
function resolve(name: string): {key: string[]; found: Setting[]} {
  const steps = name.split('.');
  const table = listSettings().find(
    ({key, isTable}) => isTable && steps.length > key.length && startsWith(steps, key),
  );
  if (table) return {key: [...table.key, steps.slice(table.key.length).join('.')], found: [table]};
  return {key: steps, found: listSettings().filter(({key}) => startsWith(key, steps))};
}

function resolveKnown(name: string): ReturnType<typeof resolve> {
  const resolved = resolve(name);
  if (resolved.found.length === 0) throw new UserError(describeUnknown(name));
  return resolved;
}

function list(shown: Setting[]): void {
  const {settings} = readSettings();
  const width = Math.max(...shown.map(({name}) => name.length)) + 2;
  for (const {name, key, fallback, isSecret} of shown) {
    const value = valueUnder(settings, key);
    const isChanged = !isDeepStrictEqual(value, fallback);
    const text = isChanged && isSecret ? '(hidden)' : reveal(JSON.stringify(value));
    print([
      span(isChanged ? '* ' : '  ', 'accent'),
      span(name),
      gap(width - name.length),
      span(text, isChanged ? 'accent' : 'faint'),
    ]);
  }
  print();
  say(`* is changed in ${settingsFile()}`, 'faint');
}

function get(name: string): void {
  const {key, found} = resolveKnown(name);
  if (found.some((setting) => setting.key.length > key.length)) return list(found);
  const value = valueUnder(readSettings().settings, key);
  if (value === undefined) throw new UserError(`"${name}" is not set.`);
  console.log(typeof value === 'string' ? value : JSON.stringify(value));
}

async function set(name: string, typed: string): Promise<void> {
  const {key, found} = resolveKnown(name);
  const [setting] = found.filter((candidate) => startsWith(key, candidate.key));
  if (!setting)
    throw new UserError(`"${name}" is a section. Set one of its keys, such as "${found[0]?.name}".`);
  const parsed = parseValue(typed);
  // Such as a phone number, or a topic of digits.
  const value = typeof setting.fallback === 'string' && typeof parsed !== 'string' ? typed : parsed;
  await change(key, value);
  announce('ok', `${name} is ${setting.isSecret ? 'set' : JSON.stringify(value)}. ${setting.description}`);
}

async function unset(name: string): Promise<void> {
  const {key, found} = resolve(name);
  // A mistyped key that is in the file can be removed too.
  if (found.length === 0 && valueUnder(readSettingsData(), key) === undefined)
    throw new UserError(describeUnknown(name));
  await change(key, undefined);
  announce('ok', `${name} is unset.`);
}

function parseValue(typed: string): unknown {
  try {
    return JSON.parse(typed);
  } catch {
    return typed;
  }
}

async function change(key: string[], value: unknown): Promise<void> {
  const before = readSettings().settings;
  writeSetting(key, value);
  if (readSettings().settings.privacy === 'strict') await removeStaleText({always: true});
  syncHooks(before, readSettings().settings);
}

/** Some alerts need a hook of their own, which comes and goes with their setting. */
function syncHooks(before: Settings, after: Settings): void {
  const affected = findAgentConfigs().filter(
    ({installer}) => !isDeepStrictEqual(installer.hooks?.(before), installer.hooks?.(after)),
  );
  const changes = affected.filter(isInstalled).flatMap((agent) => hooksChange(agent, after) ?? []);
  for (const {file, followUp} of applyAll(previewAll(changes))) {
    announce('ok', `The hooks in ${file} are updated.`);
    if (followUp) announce('warning', followUp);
  }
}
