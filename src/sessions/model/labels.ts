import type {Session} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';

type Row = Pick<Session, 'name' | 'project' | 'branch' | 'cwd' | 'host' | 'number'>;

const MAX_NAME_LENGTH = 100;

/** The ways to name a row, from the shortest to the longest. */
const NAMINGS: ((row: Row) => string)[] = [
  ({name, project, branch}) => [name, project, !name && branch].filter(Boolean).join(' · '),
  (row) => withParents(row, 1),
  (row) => withParents(row, 2),
];

function withParents({name, project, cwd}: Row, count: number): string {
  const parents = cwd
    .split(/[\\/]/)
    .filter(Boolean)
    .slice(-1 - count, -1);
  return cleanLine(`${name ? `${name} · ` : ''}${[...parents, project].join('/')}`);
}

/**
 * A label for each row, distinct on its host: the name that the user gave it or else the project, with the branch,
 * parent folder or number where labels clash. A generated title is never part of a label, because labels go into the
 * log and into pushes that may hold no conversation text.
 */
export function assignLabels(rows: Row[]): string[] {
  const labels = new Map(
    rows.map((row) => [row, row.name ? cleanLine(row.name, MAX_NAME_LENGTH) : row.project]),
  );
  const findLabelClashes = () => findClashes(rows, (row) => `${row.host}\n${labels.get(row)}`);
  for (const naming of NAMINGS) {
    for (const group of findLabelClashes()) {
      if (new Set(group.map(naming)).size > 1) for (const row of group) labels.set(row, naming(row));
    }
  }
  // A project can be named like another's numbered label, so this may take more than one round.
  for (let groups = findLabelClashes(); groups.length > 0; groups = findLabelClashes()) {
    for (const row of groups.flat()) labels.set(row, `${labels.get(row)} #${row.number}`);
  }
  return [...labels.values()];
}

/** The groups of two or more items that have the same key. */
export function findClashes<Item>(items: Item[], getKey: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = getKey(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

/** The label for the board itself, where the title tells a row from the others better than its number does. */
export function toTitledLabel({label, number, title, name}: Session): string {
  const tag = ` #${number}`;
  return title && !name && label.endsWith(tag) ? `${label.slice(0, -tag.length)} · ${title}` : label;
}
