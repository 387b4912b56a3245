import * as z from 'zod/mini';
import type {Settings} from '../core/settings.ts';
import {messageOf, UserError} from '../core/errors.ts';
import {parseJson} from '../core/json.ts';
import {SECOND_MS} from '../core/time.ts';
import {formatDay} from './model/period.ts';
import {importPrices} from './model/litellm.ts';
import {baseModel} from './model/models.ts';
import type {UsageParser} from './parser.ts';
import {overridePrice, type Prices, priceSchema} from './model/prices.ts';
import {defineRecord} from '../store/records.ts';

const MAX_FILE_BYTES = 32 * 2 ** 20;

const imported = defineRecord(
  'usage/prices',
  z.object({date: z.string(), prices: z.record(z.string(), priceSchema)}),
);

const listPriceLists = (parsers: UsageParser[]) => parsers.flatMap(({priceList}) => priceList ?? []);

/** The prices in force: the user's own, else the newer of the imported and the built-in ones. */
export function readPrices(parsers: UsageParser[], settings: Settings): Prices {
  const prices: Prices = new Map();
  const lists = listPriceLists(parsers).map((list) => ({
    name: 'built in',
    date: list.checkedOn,
    prices: list.prices,
  }));
  const update = imported.read();
  if (update) lists.push({name: 'LiteLLM', ...update});
  for (const list of lists.sort((a, b) => Number(a.date > b.date) - Number(a.date < b.date))) {
    for (const [model, price] of Object.entries(list.prices))
      prices.set(model, {...price, source: `${list.name}, ${list.date}`});
  }
  for (const [id, own] of Object.entries(settings.usage.prices)) {
    const model = baseModel(id);
    prices.set(model, {...overridePrice(own, prices.get(model)), source: 'your settings'});
  }
  return prices;
}

/** Downloads and stores LiteLLM's prices. If that fails, the prices stay as they were. */
export async function updatePrices(parsers: UsageParser[], url: string) {
  const updateError = (problem: string) =>
    new UserError(
      `${new URL(url).host} ${problem}. The prices are unchanged; check the network and usage.pricesUrl.`,
    );
  const text = await download(url).catch((error: unknown) => {
    throw updateError(`could not be read: ${messageOf((error as Error).cause ?? error)}`);
  });
  const lists = listPriceLists(parsers);
  const found = importPrices(parseJson(text, z.record(z.string(), z.unknown())) ?? {}, lists);
  if (Object.keys(found.prices).length + found.rejected.length === 0)
    throw updateError("did not send LiteLLM's price file");
  imported.write({date: formatDay(Date.now()), prices: found.prices});
  return found;
}

async function download(url: string): Promise<string> {
  const response = await fetch(url, {signal: AbortSignal.timeout(30 * SECOND_MS)});
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MAX_FILE_BYTES)
      throw new Error(`it is over ${MAX_FILE_BYTES / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
