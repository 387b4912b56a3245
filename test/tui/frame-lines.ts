import {gap, lineWidth, span} from '../../src/core/terminal-text/line.ts';
import {indent} from '../../src/tui/text/widgets.ts';
import type {Frame, PanesBody} from '../../src/tui/view/frame.ts';
import {INSET} from '../../src/tui/view/geometry.ts';

const padTo = (lines, height) => [...lines, ...Array.from({length: height - lines.length}, () => [])];

/**
 * The lines that Ink makes of a frame, without Ink, which is too slow for the property tests. The components' own test
 * checks that the two agree. Nothing is cut here, so a part that does not fit its room shows as a line too long or too many.
 */
export function frameLines({size, header, body, footer}: Frame) {
  const lines =
    body.kind === 'panes' ? paneLines(body) : [...body.lines, ...(body.kind === 'page' ? body.field : [])];
  const above = [...(header ? [header] : []), ...lines];
  return indent([...padTo(above, size.height - footer.length), ...footer], 1);
}

function paneLines({isSideBySide, notes, list, detail, field}: PanesBody) {
  const rows = padTo(list.lines, list.size.height);
  const text = indent([...detail.conversation, ...detail.request], isSideBySide ? 0 : INSET);
  const right = [...detail.title, ...text, ...field];
  if (!isSideBySide) return [...notes, ...rows, ...right];
  const joined = padTo(rows, right.length).map((row, index) => [
    ...row,
    gap(list.size.width - lineWidth(row) + 1),
    span('│', 'faint'),
    gap(1),
    ...(right[index] ?? []),
  ]);
  return [...notes, ...joined];
}
