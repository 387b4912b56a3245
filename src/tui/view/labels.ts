import {clipMiddle, graphemesOf, headOf, widthOf} from '../../core/terminal-text/width.ts';
import {findClashes} from '../../sessions/model/labels.ts';

interface Labelled {
  label: string;
  /** A title is read from its start, so its end is cut. */
  isTitle?: boolean;
  number: number;
  width: number;
}

/** Shortens each label to its width, keeping the labels distinct. The middle is cut, unless that is where labels differ. */
export function shortenLabels(rows: Labelled[]): string[] {
  const items = rows.map((row) => ({...row, text: cut(row, row.width), numbered: false}));
  const findTextClashes = () => findClashes(items, ({text}) => text);

  for (const group of findTextClashes()) {
    const shared = sharedStart(group.map(({label}) => label));
    for (const item of group)
      if (widthOf(item.label) > item.width) item.text = aroundDifference(item, shared);
  }
  // A numbered label may equal yet another label, so this repeats until no label is left to number.
  for (;;) {
    const unnumbered = findTextClashes().flatMap((group) => group.filter(({numbered}) => !numbered));
    if (unnumbered.length === 0) return items.map(({text}) => text);
    for (const item of unnumbered) {
      const tag = `${widthOf(item.label) < item.width ? ' ' : ''}#${item.number}`;
      Object.assign(item, {text: cut(item, item.width - tag.length) + tag, numbered: true});
    }
  }
}

function cut({label, isTitle}: Labelled, width: number): string {
  return isTitle && widthOf(label) > width ? `${headOf(label, width - 1)}…` : clipMiddle(label, width);
}

/** The length of the labels' common prefix, without the start of the word in which they differ. */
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
