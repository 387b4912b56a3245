// Adds a text to a list in a JSON file that may have comments, and takes it out again.
import type {Node} from 'jsonc-parser';
import type {ConfigListEntry} from '../agents/agent.ts';
import {UserError} from '../core/errors.ts';
import {
  checkJsonObject,
  indentUnitOf,
  lineBreakOf,
  nodeAt,
  removeMember,
  sourceAt,
} from '../core/json-text.ts';
import type {AgentConfig} from './agent-configs.ts';
import type {Change} from './change.ts';
import {removeAt, setAt} from './edit-json.ts';

const listEntries = ({installer, configDir}: AgentConfig) => installer.listEntries?.(configDir) ?? [];

export function listEntryChanges(agent: AgentConfig): Change[] {
  return listEntries(agent)
    .filter(({isOnlyRemoved}) => !isOnlyRemoved)
    .map((entry) => ({
      file: entry.file,
      part: 'listEntry',
      summary: `An entry in "${entry.key}", so that ${agent.installer.name} loads the plugin.`,
      edit: (text) => withEntry(text, entry),
    }));
}

export function listEntryRemovals(agent: AgentConfig): Change[] {
  return listEntries(agent).map((entry) => ({
    file: entry.file,
    summary: `Remove bellboard's entry in "${entry.key}".`,
    edit: (text, original) => withoutEntry(text, original, entry),
  }));
}

const findEntry = (text: string, {key, value}: ConfigListEntry) =>
  nodeAt(text, [key])?.children?.find((child) => child.value === value);

export function withEntry(text: string, entry: ConfigListEntry): string {
  const {file, key, value} = entry;
  checkJsonObject(file, text, true);
  const [root, list] = [nodeAt(text, []), nodeAt(text, [key])];
  // The text may end in a comment.
  if (!root) return (/[^\n]$/.test(text) ? text + lineBreakOf(text) : text) + setAt('', [key], [value]);
  if (!list) return insertFirst(text, root, `${JSON.stringify(key)}: ${JSON.stringify([value])}`);
  if (list.type !== 'array') throw new UserError(`${file}: "${key}" must be an array, not ${list.type}.`);
  return findEntry(text, entry) ? text : insertFirst(text, list, JSON.stringify(value));
}

/** A new first member leaves every comment and trailing comma where it is. */
function insertFirst(text: string, parent: Node, source: string): string {
  const [first] = parent.children ?? [];
  const start = parent.offset + 1;
  const gap = text.slice(start, first?.offset ?? start);
  const indent = /\n([ \t]*)$/.exec(gap)?.[1] ?? indentUnitOf(text);
  const member = gap.includes('\n')
    ? `${lineBreakOf(text)}${indent}${source},`
    : first
      ? `${source}, `
      : source;
  return text.slice(0, start) + member + text.slice(start);
}

export function withoutEntry(text: string, original: string, entry: ConfigListEntry): string {
  // A file without our entry is skipped even if it is malformed.
  if (!text.includes(entry.value)) return text;
  checkJsonObject(entry.file, text, true);
  const found = findEntry(text, entry);
  if (!found) return text;
  const isUnchanged = !findEntry(original, entry) && withEntry(original, entry) === text;
  if (isUnchanged && original !== '{}') return original;
  const rest = removeMember(text, found);
  const isEmpty = /^\[\s*\]$/.test(sourceAt(rest, [entry.key]) ?? '');
  const list = nodeAt(rest, [entry.key])?.parent;
  if (!isEmpty || !list || nodeAt(original, [entry.key])) return withoutEntry(rest, original, entry);
  const withoutList = removeMember(rest, list);
  return /^\s*\{\s*\}\s*$/.test(withoutList) ? removeAt(rest, [entry.key], original) : withoutList;
}
