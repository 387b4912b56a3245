import {UserError} from '../../core/errors.ts';
import {plural} from '../../core/text.ts';
import {readSettings} from '../../settings/read.ts';
import {paint} from '../../core/terminal-text/line.ts';
import {paletteOf} from '../../core/terminal-text/theme.ts';
import {priceLines} from '../../tui/usage/price-lines.ts';
import {readPrices, updatePrices} from '../../usage/prices.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = async ({args}) => {
  const {settings, problems} = readSettings();
  for (const problem of problems) console.error(problem);
  if (args.length === 0) {
    const {isTTY, columns} = process.stdout;
    const lines = priceLines(readPrices(settings), columns || 140);
    return console.log(lines.map((line) => paint(line, paletteOf(isTTY, process.env))).join('\n'));
  }
  if (args.join(' ') !== 'update')
    throw new UserError(`prices takes only "update", but got "${args.join(' ')}".`);
  const {prices, rejected} = await updatePrices(settings.usage.pricesUrl);
  console.log(`Took the prices of ${plural(Object.keys(prices).length, 'model')} from LiteLLM.`);
  if (rejected.length > 0) console.log(`Left out as more than five times off: ${rejected.join(', ')}.`);
};
