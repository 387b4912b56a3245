import {cleanLine} from '../../core/text.ts';
import {formatTokens} from '../../usage/model/format.ts';
import type {Prices} from '../../usage/model/prices.ts';
import {type ScreenLine, span} from '../../core/terminal-text/line.ts';
import {paragraph} from '../text/widgets.ts';
import {type Column, table} from '../text/table.ts';

const COLUMNS: (Column & {heading: string})[] = [
  {heading: 'model', minWidth: 18},
  {heading: 'in', align: 'right'},
  {heading: 'out', align: 'right'},
  {heading: 'read', align: 'right', dropOrder: 6},
  {heading: 'write', align: 'right', dropOrder: 4},
  {heading: '1h', align: 'right', dropOrder: 3},
  {heading: 'fast', dropOrder: 2},
  {heading: 'long context', dropOrder: 1},
  {heading: 'source', minWidth: 8, dropOrder: 5},
];
const LEGEND =
  'Dollars per million tokens. read, write and 1h: cache reads, and writes kept for 5 minutes or an hour. long context: the factors for input and output past that size.';

const figure = (value: number) => String(Number(value.toPrecision(4)));

/** Every price, with its source. */
export function priceLines(prices: Prices, width: number): ScreenLine[] {
  const rows = [...prices].map(
    ([model, {input, output, cacheRead, cacheWrite5m, cacheWrite1h, fast, long, source}]) => [
      cleanLine(model),
      ...[input, output, cacheRead, cacheWrite5m, cacheWrite1h].map(figure),
      fast ? `×${figure(fast)}` : '',
      long ? `${formatTokens(long.aboveTokens)} ×${figure(long.input)} ×${figure(long.output)}` : '',
      source,
    ],
  );
  const cells = [
    COLUMNS.map(({heading}) => [span(heading, 'faint')]),
    ...rows.map((row) => row.map((text) => [span(text)])),
  ];
  return [...table(COLUMNS, cells, width), [], ...paragraph(LEGEND, width, 'faint')];
}
