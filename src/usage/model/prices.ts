import * as z from 'zod/mini';
import {countContextTokens, CALL_FLAGS, type ApiCall} from './api-call.ts';

const REGIONAL_FACTOR = 1.1;
const WEB_SEARCH_USD = 0.01;
const amount = z.number().check(z.nonnegative());

/** Dollars per million tokens. */
export const priceSchema = z.object({
  input: amount,
  output: amount,
  cacheRead: amount,
  cacheWrite5m: amount,
  cacheWrite1h: amount,
  /** The factor in fast mode. */
  fast: z.optional(amount),
  /** The factors for the whole of a call whose context passes the threshold. */
  long: z.optional(z.object({aboveTokens: amount, input: amount, output: amount})),
});

export type Price = z.infer<typeof priceSchema>;

/** The built-in prices of one agent's models, and how to find those models in LiteLLM's price file. */
export interface PriceList {
  litellmProvider: string;
  modelPrefixes: RegExp;
  /** The date on which `prices` were last checked. */
  checkedOn: string;
  /** By base model. */
  prices: Record<string, Price>;
}

/** By base model: the price in force, and where it is from. */
export type Prices = Map<string, Price & {source: string}>;

/** Dollars by what they were spent on. */
export interface Cost {
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
  webSearch: number;
  /** What agents reported for models without a listed price, which cannot be split into the parts above. */
  other: number;
}

/** A model's price. Gateways and Copilot write `claude-opus-4-5` as `anthropic/claude-opus-4.5`, or without the prefix. */
export function findPrice(prices: Prices, model: string): Price | undefined {
  const name = model.slice(model.lastIndexOf('/') + 1);
  return prices.get(model) ?? prices.get(name.startsWith('claude-') ? name.replaceAll('.', '-') : name);
}

/** The factor that turns tokens times their listed price into dollars, with the call's surcharges. */
export function usdPerToken(call: ApiCall, {fast = 1, long}: Price, side: 'input' | 'output'): number {
  const speed = call.flags & CALL_FLAGS.fast ? fast : 1;
  const region = call.flags & CALL_FLAGS.regional ? REGIONAL_FACTOR : 1;
  const length = long && countContextTokens(call) > long.aboveTokens ? long[side] : 1;
  return (speed * region * length) / 1e6;
}

export function priceCall(call: ApiCall, price: Price): Cost {
  const rate = usdPerToken(call, price, 'input');
  return {
    input: call.input * price.input * rate,
    output: call.output * price.output * usdPerToken(call, price, 'output'),
    cacheWrite: (call.cacheWrite5m * price.cacheWrite5m + call.cacheWrite1h * price.cacheWrite1h) * rate,
    cacheRead: call.cacheRead * price.cacheRead * rate,
    webSearch: call.webSearches * WEB_SEARCH_USD,
    other: 0,
  };
}

export function totalUsd(cost: Cost): number {
  return cost.input + cost.output + cost.cacheWrite + cost.cacheRead + cost.webSearch + cost.other;
}

/** The user's price for a model. Cache prices that are left out keep their ratio to the input price. */
export function overridePrice(own: Partial<Price> & Pick<Price, 'input' | 'output'>, known?: Price): Price {
  const usual = known?.input ? known : {input: 1, cacheRead: 0.1, cacheWrite5m: 1.25, cacheWrite1h: 2};
  const scale = own.input / usual.input;
  return {
    ...known,
    cacheRead: usual.cacheRead * scale,
    cacheWrite5m: usual.cacheWrite5m * scale,
    cacheWrite1h: usual.cacheWrite1h * scale,
    ...own,
  };
}
