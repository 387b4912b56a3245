import fs from 'node:fs';
import type {Hook} from '../agent.ts';
import {bestEffort, messageOf} from '../../core/errors.ts';
import {SIZE_LIMITS} from '../../core/size-limits.ts';
import {log} from '../../store/log.ts';
import {answerProbe} from '../../store/probe.ts';
import {readSettings} from '../../settings/read.ts';
import {ensureSidecar} from '../../store/sidecar/lifecycle.ts';
import {readStdin} from '../../system/stdin.ts';
import {AGENT_INFOS} from '../registry.ts';

function readPayload(): unknown {
  const input = readStdin(SIZE_LIMITS.hookPayloadBytes);
  if (input.length > SIZE_LIMITS.hookPayloadBytes) throw new Error('its payload is over the limit of 16 MiB');
  try {
    return JSON.parse(input.toString());
  } catch {
    // The parser's own message quotes the text, which may be a prompt.
    throw new Error('its payload is not JSON');
  }
}

async function handle(hook: Hook): Promise<void> {
  // In this order, a pause between the two readings cannot date the hook before the reply that it follows.
  const ageMs = Math.round(process.uptime() * 1000);
  const atMs = Date.now() - ageMs;
  const payload = readPayload();
  if (answerProbe(payload)) return;
  const deciding = hook({payload, atMs, env: process.env, settings: readSettings().settings});
  // By now the event is on file, and a hook that waits must not keep its own alert waiting.
  ensureSidecar(AGENT_INFOS);
  const decision = await deciding;
  if (decision) await print(decision);
}

/** Setting up `process.stdout` takes milliseconds, so it gets only what the pipe does not take at once. */
async function print(text: string): Promise<void> {
  const bytes = Buffer.from(text);
  const rest = bytes.subarray(bestEffort(() => fs.writeSync(1, bytes)) ?? 0);
  if (rest.length > 0) await new Promise((flushed) => process.stdout.write(rest, flushed));
}

/** Runs an agent's hook on standard input, and exits. */
export function runHook(agent: string, hook: Hook): void {
  void handle(hook)
    .catch((error: unknown) => log('fault', `A ${agent} hook was dropped: ${messageOf(error)}`))
    .finally(() => process.exit(0));
}
