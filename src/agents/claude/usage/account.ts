import os from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {digest} from '../../../core/text.ts';
import type {IncomingSample, WindowName} from '../../../usage/model/limit-samples.ts';
import {readText} from '../../../system/files.ts';
import {resolveConfigDir} from '../config-dirs.ts';

const lenient = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);
const text = lenient(z.string());
const windowSchema = lenient(z.object({utilization: z.number(), resets_at: text}));

const stateSchema = z.object({
  oauthAccount: z.object({accountUuid: z.string(), organizationRateLimitTier: text, userRateLimitTier: text}),
  cachedUsageUtilization: lenient(
    z.object({
      fetchedAtMs: z.number(),
      accountUuid: text,
      utilization: z.object({
        five_hour: windowSchema,
        seven_day: windowSchema,
        limits: lenient(z.array(lenient(z.object({kind: z.string(), percent: z.number(), resets_at: text})))),
      }),
    }),
  ),
});

/** The signed-in account's plan, and the figures that `/usage` last fetched for it. */
export function readAccount(configDir: string): {plan: string; samples: IncomingSample[]} | undefined {
  // The default folder's file lies beside it, unless CLAUDE_CONFIG_DIR names that folder.
  const folders = configDir === resolveConfigDir({}) ? [os.homedir(), configDir] : [configDir];
  const state = folders
    .map((folder) => parseJson(readText(path.join(folder, '.claude.json')) ?? '', stateSchema))
    .find(Boolean);
  if (!state) return undefined;
  const {oauthAccount: account, cachedUsageUtilization: cached} = state;
  const plan = digest(Object.values(account).join(' '));
  if (cached?.accountUuid !== account.accountUuid) return {plan, samples: []};

  const {five_hour, seven_day, limits} = cached.utilization;
  const toSamples = (window: WindowName, named: typeof five_hour, kind: string): IncomingSample[] => {
    const listed = limits?.find((limit) => limit?.kind === kind);
    const percent = named?.utilization ?? listed?.percent;
    const resetsAtMs = Date.parse((named ?? listed)?.resets_at ?? '') || null;
    return percent === undefined
      ? []
      : [{window, percent, resetsAtMs, readAtMs: cached.fetchedAtMs, hasReliableTime: true}];
  };
  return {
    plan,
    samples: [...toSamples('5h', five_hour, 'session'), ...toSamples('7d', seven_day, 'weekly_all')],
  };
}
