// Tests a hook command by running it. A command that fails can make an agent block its tools, so it is never left installed.
import {randomUUID} from 'node:crypto';
import type {Installer} from '../agents/agent.ts';
import type {HookCommand} from '../agents/shared/our-hook.ts';
import {messageOf} from '../core/errors.ts';
import {probePayload, probes} from '../store/probe.ts';
import {run} from '../system/run.ts';
import type {AgentConfig} from './agent-configs.ts';
import type {Preview} from './change.ts';
import {hookCommand} from './hook-command.ts';
import {withoutHooks} from './hooks.ts';
import {previewAll} from './plan.ts';
import {findRemovalWarnings} from './removals.ts';

const PROBE_TIMEOUT_MS = 20_000;

/** By agent id: what went wrong with its hook command. An agent whose command works has no entry. */
export type HookFailures = Map<string, string>;

function toProgramCall({command, args}: HookCommand): [program: string, args: string[]] {
  if (args) return [command, args];
  if (process.platform === 'win32') return ['powershell.exe', ['-NoProfile', '-Command', command]];
  return ['/bin/sh', ['-c', command]];
}

/** Runs the hook command as the agent does. Returns what went wrong, if anything. */
export async function probeHook(installer: Installer): Promise<string | undefined> {
  const token = randomUUID();
  const result = await run(...toProgramCall(hookCommand(installer)), {
    input: probePayload(token),
    timeoutMs: PROBE_TIMEOUT_MS,
  });
  const arrived = probes.read(token);
  if (arrived) probes.remove(token);
  if (!result.ok) return `The hook could not be run: ${result.reason.replace(/\.?\s*$/, '.')}`;
  if (result.stdout) return 'The hook printed something, which would disturb the agent.';
  return arrived ? undefined : 'The hook was run, and recorded nothing.';
}

export async function probeHooks(agents: AgentConfig[]): Promise<HookFailures> {
  const failures: HookFailures = new Map();
  await Promise.all(
    [...new Set(agents.map(({installer}) => installer))]
      .filter((installer) => installer.hooksFile !== undefined)
      .map(async (installer) => {
        const failure = await probeHook(installer).catch(messageOf);
        if (failure) failures.set(installer.id, failure);
      }),
  );
  return failures;
}

/** Changes setup's plan: an agent whose hook command failed gets no hooks, and loses those of an earlier setup. */
export function withoutFailedHooks(
  previews: Preview[],
  agents: AgentConfig[],
  failures: HookFailures,
): Preview[] {
  const files = agents
    .filter(({installer}) => failures.has(installer.id))
    .flatMap(({installer, configDir}) => installer.hooksFile?.(configDir) ?? []);
  const removals = previewAll(
    files.map((file) => ({
      file,
      summary: "Remove bellboard's hooks.",
      edit: (text, original) => (text.includes('bellboard') ? withoutHooks(file, text, original) : text),
    })),
  );
  return [
    ...previews.filter(({part, file}) => part !== 'hooks' || !files.includes(file)),
    ...removals.map((removal) => ({...removal, followUp: findRemovalWarnings(removal)[0]})),
  ];
}
