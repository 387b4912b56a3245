import {clipMiddle, graphemesOf, headOf, widthOf} from '../../core/terminal-text/width.ts';

interface Labelled {
  label: string;
  number: number;
  width: number;
}

/** Each label within its width, and still distinct. They lose their middle, unless that is where they differ. */
export function shortenLabels(rows: Labelled[]): string[] {
  const items = rows.map((row) => ({...row, text: clipMiddle(row.label, row.width), numbered: false}));

  for (const group of clashes(items)) {
    const shared = sharedStart(group.map(({label}) => label));
    for (const item of group)
      if (widthOf(item.label) > item.width) item.text = aroundDifference(item, shared);
  }
  // A number may make one label equal to yet another, so go on until none is left to number.
  for (;;) {
    const unnumbered = clashes(items).flatMap((group) => group.filter(({numbered}) => !numbered));
    if (unnumbered.length === 0) return items.map(({text}) => text);
    for (const item of unnumbered) {
      const tag = `#${item.number}`;
      Object.assign(item, {text: clipMiddle(item.label, item.width - tag.length) + tag, numbered: true});
    }
  }
}

function clashes<T extends {text: string}>(items: T[]): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(item.text) ?? [];
    group.push(item);
    groups.set(item.text, group);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

/** How many characters all of them start with, less the beginning of the word in which they differ. */
function sharedStart(labels: string[]): number {
  const [first = [], ...others] = labels.map(graphemesOf);
  const differsAt = first.findIndex((grapheme, index) => others.some((other) => other[index] !== grapheme));
  const shared = first.slice(0, differsAt === -1 ? undefined : differsAt);
  const wordStart = shared.findLastIndex((grapheme) => ' -_/.'.includes(grapheme)) + 1;
  return shared.length - wordStart <= 4 ? wordStart : shared.length;
}

function aroundDifference({label, width}: Labelled, shared: number): string {
  const head = shared > 0 ? `${headOf(label, Math.min(shared, Math.floor(width / 3)))}…` : '';
  const rest = graphemesOf(label).slice(shared).join('');
  const room = width - widthOf(head);
  return head + (widthOf(rest) <= room ? rest : `${headOf(rest, room - 1)}…`);
}
