import {fit, gap, type ScreenLine, lineWidth} from '../../core/terminal-text/line.ts';

export interface Column {
  align?: 'left' | 'right';
  /** The column is clipped down to this width before any column is dropped. */
  minWidth?: number;
  /** Columns that do not fit are dropped, the lowest number first. One without a number stays. */
  dropOrder?: number;
}

const GUTTER = 2;

/** Aligns rows of cells within a width. A heading is just a first row. A column with no text takes no room. */
export function table(columns: Column[], rows: ScreenLine[][], width: number): ScreenLine[] {
  const natural = columns.map((_, index) => Math.max(0, ...rows.map((row) => lineWidth(row[index] ?? []))));
  const widths = shareWidth(columns, natural, width);
  return rows.map((row) => tableRow(columns, widths, row));
}

/** The width of each column, given the widths of the contents. A dropped column gets 0. */
function shareWidth(columns: Column[], natural: number[], width: number): number[] {
  const slots = columns.map(({minWidth = Infinity, dropOrder}, index) => {
    const wanted = natural[index] ?? 0;
    return {wanted, dropOrder, width: Math.min(wanted, minWidth)};
  });
  const spare = () =>
    slots.reduce((left, slot) => left - (slot.width && slot.width + GUTTER), width + GUTTER);

  const droppable = slots.filter(({dropOrder}) => dropOrder !== undefined);
  for (const slot of droppable.sort((a, b) => (a.dropOrder ?? 0) - (b.dropOrder ?? 0))) {
    if (spare() < 0) slot.width = 0;
  }
  for (const slot of slots) {
    if (slot.width > 0) slot.width = Math.min(slot.wanted, slot.width + Math.max(0, spare()));
  }
  const widest = slots.reduce((a, b) => (b.width > a.width ? b : a));
  widest.width = Math.max(0, widest.width + Math.min(0, spare()));
  return slots.map((slot) => slot.width);
}

/** One row at the widths that `shareWidth` gave. */
function tableRow(columns: Column[], widths: number[], row: ScreenLine[]): ScreenLine {
  const cells = widths.flatMap((width, index) =>
    width > 0 ? [gap(GUTTER), ...fit(row[index] ?? [], width, columns[index]?.align)] : [],
  );
  return cells.slice(1);
}
