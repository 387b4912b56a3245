import {HOOKS} from '../agents/hooks.ts';
import {messageOf} from '../core/errors.ts';
import {log} from '../store/log.ts';
import {answerProbe} from '../store/probe.ts';
import {readSettings} from '../store/settings.ts';
import {ensureSidecar} from '../store/sidecar.ts';
import type {readInput} from './input.ts';

/** Runs that agent's hook, and prints its decision if it has one. A fault goes to the log. */
export async function runHook(agent: string, input: ReturnType<typeof readInput>): Promise<void> {
  try {
    if ('problem' in input) throw new Error(input.problem);
    await handle(agent, input.payload);
  } catch (error) {
    log('fault', `A ${agent} hook was dropped: ${messageOf(error)}`);
  }
}

async function handle(agent: string, payload: unknown): Promise<void> {
  // In this order, a pause between the two readings cannot date the hook before the reply that it follows.
  const ageMs = Math.round(process.uptime() * 1000);
  const atMs = Date.now() - ageMs;
  const {hook} = (await HOOKS[agent]?.()) ?? {};
  if (answerProbe(payload)) return;
  const deciding = hook?.({payload, atMs, env: process.env, settings: readSettings().settings});
  // By now the event is on file, and a hook that waits must not keep its own alert waiting.
  ensureSidecar();
  const decision = await deciding;
  if (decision) await new Promise((flushed) => process.stdout.write(decision, flushed));
}
