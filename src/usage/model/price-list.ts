import type {Price} from './prices.ts';

/** When the prices below were last checked. */
export const PRICES_DATE = '2027-01-02';

function claude(input: number, output: number, cacheRead: number, rest: Partial<Price> = {}): Price {
  return {input, output, cacheRead, cacheWrite5m: input * 1.25, cacheWrite1h: input * 2, ...rest};
}

function gpt(input: number, output: number, cacheRead: number, rest: Partial<Price> = {}): Price {
  return {input, output, cacheRead, cacheWrite5m: input, cacheWrite1h: input, fast: 2, ...rest};
}

const ABOVE_200K = {long: {aboveTokens: 200_000, input: 2, output: 1.5}};
const ABOVE_272K = {long: {aboveTokens: 272_000, input: 2, output: 1.5}};

/** From 5.6 on, writing to the cache costs extra. */
function recentGpt(input: number, output: number, cacheRead: number): Price {
  const cacheWrite = input * 1.25;
  return gpt(input, output, cacheRead, {cacheWrite5m: cacheWrite, cacheWrite1h: cacheWrite, ...ABOVE_272K});
}

/** By base model. */
export const BUILT_IN_PRICES: Record<string, Price> = {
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
};
