import {baseModel, modelFamily} from './models.ts';
import type {Price, PriceList} from './prices.ts';

/** LiteLLM's file has held wrong values, so a price that differs from ours by a larger factor is rejected. */
const MAX_FACTOR = 5;
/** The usual price factor of fast mode or a long context. */
const USUAL_FACTOR = 2;
const KINDS = ['input', 'output', 'cacheRead', 'cacheWrite5m', 'cacheWrite1h'] as const;

type Entry = Record<string, unknown> & {provider_specific_entry?: {fast?: unknown} | null};

/** The prices in LiteLLM's file, by base model, and the models left out as too far from the prices in `lists`. */
export function importPrices(
  file: Record<string, unknown>,
  lists: PriceList[],
): {prices: Record<string, Price>; rejected: string[]} {
  const known = Object.fromEntries(lists.flatMap(({prices}) => Object.entries(prices)));
  const listed = new Map<string, Price>();
  for (const [id, entry] of Object.entries(file) as [string, Entry | null][]) {
    const model = baseModel(id);
    if (!entry || !isWanted(model, entry, lists)) continue;
    const price = parsePrice(entry, known[model], listFamilyPrices(model, known)[0]);
    // Prefer the entry with the plain id to one with a dated id.
    if (price && (id === model || !listed.has(model))) listed.set(model, price);
  }
  const rejected = [...listed]
    .filter(([model, price]) => isFarOff(model, price, known))
    .map(([model]) => model);
  for (const model of rejected) listed.delete(model);
  return {prices: Object.fromEntries(listed), rejected};
}

function isWanted(model: string, entry: Entry, lists: PriceList[]): boolean {
  const hasProvider = lists.some(({litellmProvider}) => litellmProvider === entry.litellm_provider);
  const prefix = lists.map(({modelPrefixes}) => modelPrefixes.exec(model)?.[0]).find(Boolean);
  return hasProvider && prefix !== undefined && /^[\w.-]{0,60}$/.test(model.slice(prefix.length));
}

function positive(value: unknown): number | undefined {
  return typeof value === 'number' && value > 0 && value < Infinity ? value : undefined;
}

/**
 * A price that `entry` lacks comes from `known`. Cache prices keep their ratio to the input price in `known` or
 * `sameFamily`.
 */
function parsePrice(
  entry: Entry,
  known: Price | undefined,
  sameFamily: Price | undefined,
): Price | undefined {
  const perMillion = (key: string) => positive(Number(((positive(entry[key]) ?? 0) * 1e6).toPrecision(10)));
  const [input, output] = [perMillion('input_cost_per_token'), perMillion('output_cost_per_token')];
  if (!input || !output) return undefined;
  const reference = known ?? sameFamily;
  const scaled = (kind: (typeof KINDS)[number]) => reference && (reference[kind] * input) / reference.input;
  const factor = (key: string, base: number) => (perMillion(key) ?? base) / base;

  const cacheWrite5m = perMillion('cache_creation_input_token_cost') ?? scaled('cacheWrite5m') ?? input;
  const thousands = [100, 128, 200, 272].find((size) => entry[`input_cost_per_token_above_${size}k_tokens`]);
  const priority = perMillion('input_cost_per_token_priority');
  return {
    input,
    output,
    cacheRead: perMillion('cache_read_input_token_cost') ?? scaled('cacheRead') ?? input,
    cacheWrite5m,
    cacheWrite1h:
      perMillion('cache_creation_input_token_cost_above_1hr') ?? scaled('cacheWrite1h') ?? cacheWrite5m,
    fast: positive(entry.provider_specific_entry?.fast) ?? (priority && priority / input) ?? known?.fast,
    long: thousands
      ? {
          aboveTokens: thousands * 1000,
          input: factor(`input_cost_per_token_above_${thousands}k_tokens`, input),
          output: factor(`output_cost_per_token_above_${thousands}k_tokens`, output),
        }
      : known?.long,
  };
}

/** Compares a known model with its own price, and a new model with the prices of its family. */
function isFarOff(model: string, price: Price, known: Record<string, Price>): boolean {
  const own = known[model];
  if (!hasNearFactors(price, own)) return true;
  if (own) return !KINDS.every((kind) => areClose(price[kind], own[kind]));
  const family = listFamilyPrices(model, known);
  const isNear = ({input, output}: Price) => areClose(price.input, input) && areClose(price.output, output);
  return family.length > 0 && !family.some(isNear);
}

/** The prices of the model's family, the newest first. */
function listFamilyPrices(model: string, known: Record<string, Price>): Price[] {
  return Object.entries(known).flatMap(([other, price]) =>
    modelFamily(other) === modelFamily(model) ? [price] : [],
  );
}

function hasNearFactors({fast, long}: Price, own: Price | undefined): boolean {
  const pairs = [
    [fast, own?.fast],
    [long?.input, own?.long?.input],
    [long?.output, own?.long?.output],
  ];
  return pairs.every(([factor, usual = USUAL_FACTOR]) => factor === undefined || areClose(factor, usual));
}

function areClose(a: number, b: number): boolean {
  return a <= b * MAX_FACTOR && b <= a * MAX_FACTOR;
}
