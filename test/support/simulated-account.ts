import {HOUR_MS, SECOND_MS} from '../../src/core/time.ts';
import {addToModel, fitLimitModel, estimatePoints, weighTokens} from '../../src/usage/model/limit-model.ts';
import {createDice} from './corpus/dice.ts';

const PRICES = {'claude-opus-5-6': 4, 'claude-sonnet-5-6': 2, 'claude-fable-5-2': 8, 'claude-haiku-4-5': 1};
const [WINDOWS, CALLS, CALLS_PER_SAMPLE] = [6, 600, 60];

/**
 * Plays six five-hour windows of a made-up account, whose provider weighs models and kinds of token otherwise than the
 * estimator assumes, and reports whole points every 60 calls. `elsewhere` is the share of those intervals with use on
 * another machine. Gives the errors, in points, of the estimate and of the last sample alone, just before each sample.
 */
function simulateAccount(seed, {elsewhere = 0} = {}) {
  const {random, between, chance, pick, skewed} = createDice(seed);
  const vary = (value) => value * 2 ** (2 * random() - 1);
  const models = Object.keys(PRICES);
  const weights = Object.fromEntries(models.map((model) => [model, vary(PRICES[model] * 2.5e-6)]));
  const [readWeight, outputWeight] = [vary(0.025), vary(5)];
  const [calls, samples, estimated, stale]: any[][] = [[], [], [], []];

  function tokensBetween(afterMs, untilMs) {
    const tokens = new Map();
    for (const call of calls)
      if (call.atMs > afterMs && call.atMs <= untilMs) addToModel(tokens, call.model, weighTokens(call));
    return tokens;
  }

  for (let window = 0; window < WINDOWS; window++) {
    let [atMs, used, context, model] = [window * 5 * HOUR_MS, 0, 20_000, pick(models)];
    const resetsAtMs = atMs + 5 * HOUR_MS;
    samples.push({percent: 0, readAtMs: atMs, resetsAtMs});
    for (let index = 1; index <= CALLS && used < 90; index++) {
      if (chance(0.02)) [model, context] = [pick(models), 20_000];
      const [cacheWrite1h, output] = [skewed(1500, 1.2, 40_000), skewed(400, 1.1, 30_000)];
      atMs += between(5, 25) * SECOND_MS;
      calls.push({atMs, model, input: 5, output, cacheWrite5m: 0, cacheWrite1h, cacheRead: context});
      used += weights[model] * (5 + 1.25 * cacheWrite1h + readWeight * context + outputWeight * output);
      context += cacheWrite1h;
      if (index % CALLS_PER_SAMPLE !== 0) continue;

      if (chance(elsewhere)) used += between(2, 10);
      const last = samples.at(-1);
      const limitModel = fitLimitModel(samples, tokensBetween, (name) => PRICES[name]);
      const points = limitModel && estimatePoints(tokensBetween(last.readAtMs, atMs), limitModel.weights);
      const percent = Math.min(100, Math.floor(used));
      if (points !== undefined) {
        estimated.push(Math.abs(last.percent + points - percent));
        stale.push(percent - last.percent);
      }
      samples.push({percent, readAtMs: atMs, resetsAtMs});
    }
  }
  return {estimated, stale};
}

/** The mean errors, in points, over that many simulated accounts. */
export function meanErrors(accounts, options = {}) {
  const runs = Array.from({length: accounts}, (_, index) => simulateAccount(1000 + index, options));
  const mean = (errors) => errors.reduce((sum, error) => sum + error) / errors.length;
  return {
    estimated: mean(runs.flatMap((run) => run.estimated)),
    stale: mean(runs.flatMap((run) => run.stale)),
  };
}
