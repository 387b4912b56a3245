import fs from 'node:fs';
import {settingsSchema} from '../../src/settings/model/schema.ts';
import {buildReport} from '../../src/usage/model/report.ts';
import {updateUsage} from '../../src/usage/scan/update.ts';
import {usageOf} from './corpus/transcript.ts';
import {USAGE_PARSERS} from '../../src/agents/registry.ts';

let serial = 0;

/** A line of Claude Code's with a finished reply. `tokens` are as for `usageOf`; `usage` and `message` add raw keys. */
export function aReply(
  tokens: any = {input: 10, output: 100},
  {
    model = 'claude-opus-5-6',
    id = `msg_01${String(++serial).padStart(22, 'x')}`,
    usage = {},
    message = {},
    atMs = Date.now(),
    ...fields
  }: any = {},
) {
  const content = [{type: 'text', text: 'Done.'}];
  return {
    message: {model, id, content, stop_reason: 'end_turn', usage: {...usageOf(tokens), ...usage}, ...message},
    type: 'assistant',
    timestamp: new Date(atMs).toISOString(),
    cwd: '/home/dev/billing-api',
    sessionId: 's1',
    ...fields,
  };
}

/** Records as the text of a JSON-lines file. */
export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Adds records to a file under the sandbox's home, which need not exist. */
export function appendLines(sandbox, name, records) {
  const file = fs.existsSync(`${sandbox.home}/${name}`) ? `${sandbox.home}/${name}` : sandbox.write(name, '');
  fs.appendFileSync(file, jsonLines(records));
  return file;
}

/** Scans in this process, which must have entered a sandbox, and gives the report of the whole history. */
export async function scanAll(settings = {}) {
  const period = {fromMs: 0, untilMs: Date.now() + 86_400_000};
  return buildReport(await updateUsage(USAGE_PARSERS, settingsSchema.parse(settings), period), period);
}

/** What Claude Code gives its status line. `limits` is `[percent, resetsAtMs]` for the five-hour window. */
export function aStatusInput({
  session = 's1',
  tokens = 32_120,
  percent = 8,
  window = 1_000_000,
  replies = 1,
  limits = undefined as any,
} = {}) {
  return JSON.stringify({
    session_id: session,
    transcript_path: '/nowhere.jsonl',
    model: {id: 'claude-opus-5-6', display_name: 'Opus 5.6'},
    cost: {total_cost_usd: 0.035, total_api_duration_ms: 100 * replies},
    context_window: {
      context_window_size: window,
      current_usage: {input_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: tokens},
      used_percentage: percent,
    },
    rate_limits: limits && {five_hour: {used_percentage: limits[0], resets_at: Math.floor(limits[1] / 1000)}},
  });
}
