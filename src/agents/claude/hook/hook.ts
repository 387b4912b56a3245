import {pickTerminalEnv} from '../../../core/terminal-location.ts';
import {rememberConfigDir} from '../../shared/config-dirs.ts';
import {recordDesktopEnv} from '../../../store/sidecar/env.ts';
import {parentOutsideShells, processRef} from '../../../system/process/index.ts';
import type {Hook} from '../../agent.ts';
import {keyOf, sessionFiles} from '../state/hook-events.ts';
import {isUnattended} from '../state/headless.ts';
import {resolveConfigDir} from '../config-dirs.ts';
import {factsOf, readPayload} from './payload.ts';

export const hook: Hook = async (call) => {
  const {atMs, env, settings} = call;
  const payload = readPayload(call.payload);
  if (!payload) return undefined;

  // Our parent is usually a throwaway shell.
  const agent = processRef(Number(env.CLAUDE_PID) || parentOutsideShells());
  const home = resolveConfigDir(env);
  const entrypoint = env.CLAUDE_CODE_ENTRYPOINT ?? '';
  const cwd = env.CLAUDE_PROJECT_DIR ?? payload.cwd;
  const facts = factsOf(payload, atMs, settings);
  const origin = {atMs, process: agent, home, cwd, entrypoint, terminal: pickTerminalEnv(env)};
  sessionFiles.report(keyOf(agent), {...facts, origin});
  if (facts.start || facts.userPrompt) rememberConfigDir('claude', home);
  if (facts.userPrompt && !isUnattended(entrypoint, undefined)) recordDesktopEnv();

  if (payload.hook_event_name !== 'PermissionRequest') return undefined;
  const {ask} = await import('./permission-request.ts');
  return ask(payload, call, agent, home);
};
