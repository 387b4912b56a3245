// tmux's layout strings, such as "b25f,80x24,0,0{40x24,0,0,1,39x24,41,0,2}". Nothing here runs tmux.

type Dimension = 'width' | 'height';

/** A pane, or a row or column of cells with a border of one character between each two. */
interface Cell {
  width: number;
  height: number;
  /** Such as "%3". Empty for a row or a column. */
  pane: string;
  /** The dimension that the children share among them. */
  splits?: Dimension;
  children: Cell[];
}

const CELL = /(\d+)x(\d+),\d+,\d+(?:,(\d+)|([{[]))|[}\]]/g;

function parse(layout: string): Cell | undefined {
  const outside: Cell = {width: 0, height: 0, pane: '', children: []};
  const open = [outside];
  for (const [, width, height, pane, bracket] of layout.matchAll(CELL)) {
    if (!width) {
      open.pop();
      continue;
    }
    const cell: Cell = {
      width: Number(width),
      height: Number(height),
      pane: pane ? `%${pane}` : '',
      children: [],
    };
    open.at(-1)?.children.push(cell);
    if (bracket) open.push(Object.assign(cell, {splits: bracket === '{' ? 'width' : 'height'} as const));
  }
  return outside.children[0];
}

function formatCell({width, height, pane, splits, children}: Cell, x: number, y: number): string {
  const head = `${width}x${height},${x},${y}`;
  if (!splits) return `${head},${pane.slice(1)}`;
  let offset = 0;
  const parts = children.map((child) => {
    const part = splits === 'width' ? formatCell(child, x + offset, y) : formatCell(child, x, y + offset);
    offset += child[splits] + 1;
    return part;
  });
  return splits === 'width' ? `${head}{${parts.join(',')}}` : `${head}[${parts.join(',')}]`;
}

/** tmux refuses a layout that does not start with this checksum. */
function format(root: Cell): string {
  const body = formatCell(root, 0, 0);
  const sum = Buffer.from(body).reduce(
    (total, byte) => ((total >> 1) + ((total & 1) << 15) + byte) & 0xffff,
    0,
  );
  return `${sum.toString(16).padStart(4, '0')},${body}`;
}

function removePane(cell: Cell, pane: string): Cell | undefined {
  if (!cell.splits) return cell.pane === pane ? undefined : cell;
  const children = cell.children.flatMap((child) => removePane(child, pane) ?? []);
  return children.length > 1 ? {...cell, children} : children[0];
}

/** Gives a cell a new size, and keeps the proportions of its children. */
function scale(cell: Cell, size: Record<Dimension, number>): Cell {
  const {splits} = cell;
  if (!splits) return {...cell, ...size};
  let oldRoom = cell.children.reduce((sum, child) => sum + child[splits], 0);
  let newRoom = size[splits] - (cell.children.length - 1);
  const children = cell.children.map((child) => {
    const share = Math.round((child[splits] * newRoom) / oldRoom);
    oldRoom -= child[splits];
    newRoom -= share;
    return scale(child, {...size, [splits]: share});
  });
  return {...cell, ...size, children};
}

const listLeaves = (cell: Cell): Cell[] => (cell.splits ? cell.children.flatMap(listLeaves) : [cell]);

/**
 * The layout without `pane`, stretched to `size`. `select-layout` ignores the ids in a layout and fills it with the
 * window's panes in their order. So this is undefined unless the layout has exactly `otherPanes`, in that order.
 */
export function layoutWithout(
  layout: string,
  pane: string,
  {width, height}: Record<Dimension, number>,
  otherPanes: string[],
): string | undefined {
  const root = parse(layout);
  const remaining = root && removePane(root, pane);
  if (!remaining) return undefined;
  const scaled = scale(remaining, {width, height});
  const leaves = listLeaves(scaled);
  const fits = leaves.every((leaf) => leaf.width > 0 && leaf.height > 0);
  return fits && leaves.map((leaf) => leaf.pane).join() === otherPanes.join() ? format(scaled) : undefined;
}
