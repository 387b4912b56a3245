import {cleanLine} from '../../core/text.ts';
import {formatTokens} from '../../core/usage/format.ts';
import type {Prices} from '../../core/usage/prices.ts';
import {type Line, span} from '../text/line.ts';
import {paragraph} from '../text/pieces.ts';
import {type Column, table} from '../text/table.ts';

const HEADINGS = ['model', 'in', 'out', 'read', 'write', '1h', 'fast', 'long context', 'source'];
const LEGEND =
  'Dollars per million tokens. read, write and 1h: cache reads, and writes kept for 5 minutes or an hour. long context: the factors for input and output past that size.';

const figure = (value: number) => String(Number(value.toPrecision(4)));

/** Every price, with its source. */
export function priceLines(prices: Prices, width: number): Line[] {
  const rows = [...prices].map(
    ([model, {input, output, cacheRead, cacheWrite5m, cacheWrite1h, fast, long, source}]) => [
      cleanLine(model),
      ...[input, output, cacheRead, cacheWrite5m, cacheWrite1h].map(figure),
      fast ? `×${figure(fast)}` : '',
      long ? `${formatTokens(long.aboveTokens)} ×${figure(long.input)} ×${figure(long.output)}` : '',
      source,
    ],
  );
  const amounts = Array.from({length: 5}, (): Column => ({align: 'right'}));
  const columns = [{}, ...amounts, {dropOrder: 2}, {dropOrder: 1}, {minWidth: 8}];
  const cells = [
    HEADINGS.map((text) => [span(text, 'faint')]),
    ...rows.map((row) => row.map((text) => [span(text)])),
  ];
  return [...table(columns, cells, width), [], ...paragraph(LEGEND, width, 'faint')];
}
