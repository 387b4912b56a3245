import type {Price, PriceList} from '../../../usage/model/prices.ts';

const ABOVE_200K = {long: {aboveTokens: 200_000, input: 2, output: 1.5}};

function claude(input: number, output: number, cacheRead: number, rest: Partial<Price> = {}): Price {
  return {input, output, cacheRead, cacheWrite5m: input * 1.25, cacheWrite1h: input * 2, ...rest};
}

export const PRICE_LIST: PriceList = {
  litellmProvider: 'anthropic',
  modelPrefixes: /^claude/,
  checkedOn: '2027-01-02',
  prices: {
    'claude-fable-5-2': claude(8, 40, 0.2, {fast: 2}),
    'claude-fable-5-1': claude(10, 50, 0.25),
    'claude-mythos-5-2': claude(8, 40, 0.2),
    'claude-opus-5-6': claude(4, 20, 0.2, {fast: 2}),
    'claude-opus-5-5': claude(4, 20, 0.2, {fast: 2}),
    'claude-opus-5': claude(5, 25, 0.5, {fast: 2}),
    'claude-opus-4-8': claude(5, 25, 0.5, {fast: 2}),
    'claude-opus-4-7': claude(5, 25, 0.5, {fast: 6}),
    'claude-opus-4-6': claude(5, 25, 0.5, {fast: 6}),
    'claude-opus-4-5': claude(5, 25, 0.5),
    'claude-opus-4-1': claude(15, 75, 1.5),
    'claude-sonnet-5-6': claude(2, 10, 0.1),
    'claude-sonnet-5-5': claude(2, 10, 0.1),
    'claude-sonnet-5': claude(2, 10, 0.2),
    'claude-sonnet-4-6': claude(3, 15, 0.3),
    'claude-sonnet-4-5': claude(3, 15, 0.3, ABOVE_200K),
    'claude-sonnet-4': claude(3, 15, 0.3, ABOVE_200K),
    'claude-haiku-5-5': claude(0.1, 0.5, 0.01, {long: {aboveTokens: 100_000, input: 5, output: 5}}),
    'claude-haiku-4-5': claude(1, 5, 0.1),
  },
};
