import type {Price, PriceList} from '../../../usage/model/prices.ts';

const ABOVE_272K = {long: {aboveTokens: 272_000, input: 2, output: 1.5}};

function gpt(input: number, output: number, cacheRead: number, rest: Partial<Price> = {}): Price {
  return {input, output, cacheRead, cacheWrite5m: input, cacheWrite1h: input, fast: 2, ...rest};
}

/** From 5.6 on, writing to the cache costs extra. */
function recentGpt(input: number, output: number, cacheRead: number): Price {
  const cacheWrite = input * 1.25;
  return gpt(input, output, cacheRead, {cacheWrite5m: cacheWrite, cacheWrite1h: cacheWrite, ...ABOVE_272K});
}

export const PRICE_LIST: PriceList = {
  litellmProvider: 'openai',
  modelPrefixes: /^(?:gpt|codex|o\d)/,
  checkedOn: '2027-01-02',
  prices: {
    'gpt-6.1-sol': recentGpt(2, 10, 0.1),
    'gpt-6-sol': recentGpt(2, 10, 0.2),
    'gpt-6-luna': recentGpt(0.1, 0.5, 0.01),
    'gpt-6-astra': recentGpt(10, 50, 1),
    'gpt-5.6-sol': recentGpt(4, 20, 0.4),
    'gpt-5.6-terra': recentGpt(2, 12, 0.2),
    'gpt-5.6-luna': recentGpt(0.2, 1.2, 0.02),
    'gpt-5.5': gpt(5, 30, 0.5, {fast: 2.5, ...ABOVE_272K}),
    'gpt-5.4': gpt(2.5, 15, 0.25, ABOVE_272K),
    'gpt-5.3-codex': gpt(1.75, 14, 0.175),
    'gpt-5.2-codex': gpt(1.75, 14, 0.175),
    'gpt-5.2': gpt(1.75, 14, 0.175),
    'gpt-5.1-codex': gpt(1.25, 10, 0.125),
    'gpt-5.1': gpt(1.25, 10, 0.125),
    'gpt-5-codex': gpt(1.25, 10, 0.125),
    'gpt-5': gpt(1.25, 10, 0.125),
  },
};
