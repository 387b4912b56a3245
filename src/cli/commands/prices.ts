import {plural} from '../../core/text.ts';
import {readSettings} from '../../settings/read.ts';
import {paint} from '../../core/terminal-text/line.ts';
import {paletteOf} from '../../core/terminal-text/theme.ts';
import {priceLines} from '../../tui/usage/price-lines.ts';
import {readPrices, updatePrices} from '../../usage/prices.ts';
import {withSubcommands} from '../../core/subcommands.ts';
import type {Settings} from '../../core/settings.ts';
import {USAGE_PARSERS} from '../../agents/registry.ts';

export const run = withSubcommands(
  'prices',
  {update: {run: update}},
  {
    byDefault: list,
    explain: ({args}) => `prices takes only "update", but got "${args.join(' ')}".`,
  },
);

function readSettingsAndWarn(): Settings {
  const {settings, problems} = readSettings();
  for (const problem of problems) console.error(problem);
  return settings;
}

function list(): void {
  const {isTTY, columns} = process.stdout;
  const lines = priceLines(readPrices(USAGE_PARSERS, readSettingsAndWarn()), columns || 140);
  console.log(lines.map((line) => paint(line, paletteOf(isTTY, process.env))).join('\n'));
}

async function update(): Promise<void> {
  const {prices, rejected} = await updatePrices(USAGE_PARSERS, readSettingsAndWarn().usage.pricesUrl);
  console.log(`Took the prices of ${plural(Object.keys(prices).length, 'model')} from LiteLLM.`);
  if (rejected.length > 0)
    console.log(`Skipped, because the price differs by more than five times: ${rejected.join(', ')}.`);
}
