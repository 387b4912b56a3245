import * as z from 'zod/mini';
import {field, secret, section} from '../core/settings.ts';

function ownPrice() {
  const dollars = z.number().check(z.nonnegative());
  const cache = z.optional(dollars);
  return z.strictObject({
    input: dollars,
    output: dollars,
    cacheRead: cache,
    cacheWrite5m: cache,
    cacheWrite1h: cache,
  });
}

export const usageSettings = () =>
  section({
    contextAlert: field(z.boolean(), true, 'Alert once when a session is 90% of the way to compaction.'),
    limitAlerts: section({
      everyPercent: field(
        z.int().check(z.gte(0), z.lte(99)),
        0,
        'Alert when a usage limit passes a multiple of this percentage. 0 turns this off.',
      ),
      runningOut: field(z.boolean(), false, 'Alert when a usage limit is used up.'),
      comingBack: field(z.boolean(), false, 'Alert when a usage limit that was used up resets.'),
    }),
    refreshLimits: field(z.boolean(), false, "Run Claude Code's /usage to correct the estimated limits."),
    prices: field(
      z.record(z.string(), ownPrice()),
      {},
      'Your prices by model, in dollars per million tokens: input, output, and optionally cacheRead, cacheWrite5m and cacheWrite1h.',
    ),
    dailyPrices: field(z.boolean(), false, 'Run `prices update` once a day.'),
    pricesUrl: secret(
      field(
        z.string().check(z.regex(/^https?:\/\/[\w.-]+(?::\d{1,5})?\/\S*$/, 'Use an http or https address.')),
        'https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json',
        'The address from which `prices update` downloads.',
      ),
    ),
  });
