import {pickTerminalEnv} from '../../core/place.ts';
import {rememberHome} from '../../store/homes.ts';
import {directReader} from '../../store/reader.ts';
import {recordDesktopEnv} from '../../store/sidecar.ts';
import {parentOutsideShells, processRef} from '../../system/process.ts';
import type {Hook} from '../agent.ts';
import {keyOf, sessionFiles} from './facts.ts';
import {homeOf} from './homes.ts';
import {factsOf, payloadSchema} from './payload.ts';
import {isUnattended, readStatusFile} from './status-file.ts';

export const hook: Hook = async (call) => {
  const {atMs, env, settings} = call;
  const payload = payloadSchema.safeParse(call.payload).data;
  if (!payload) return undefined;

  // Our parent is usually a throwaway shell.
  const agent = processRef(Number(env.CLAUDE_PID) || parentOutsideShells());
  const home = homeOf(env);
  const entrypoint = env.CLAUDE_CODE_ENTRYPOINT ?? '';
  const cwd = env.CLAUDE_PROJECT_DIR ?? payload.cwd;
  const facts = factsOf(payload, atMs, settings);
  const origin = {atMs, process: agent, home, cwd, entrypoint, terminal: pickTerminalEnv(env)};
  sessionFiles.report(keyOf(agent), {...facts, origin});
  if (facts.start || facts.userPrompt) rememberHome('claude', home);
  if (facts.userPrompt && !isUnattended(entrypoint, undefined)) recordDesktopEnv();

  if (payload.hook_event_name !== 'PermissionRequest') return undefined;
  // A script would stand still for as long as we wait.
  if (isUnattended(entrypoint, readStatusFile(home, agent.pid, directReader))) return undefined;
  const {ask} = await import('./ask.ts');
  return ask(payload, call, agent, home);
};
