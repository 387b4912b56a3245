import {pickTerminalEnv} from '../../../core/terminal-location.ts';
import {rememberConfigDir} from '../../shared/config-dirs.ts';
import {recordDesktopEnv} from '../../../store/sidecar/env.ts';
import {parentOutsideShells, processRef} from '../../../system/process/index.ts';
import type {Hook} from '../../agent.ts';
import {toSessionId, sessionFiles, isUnattended} from '../state/hook-events.ts';
import {resolveConfigDir} from '../config-dirs.ts';
import {pickFlags, readLaunchArguments} from '../../shared/launch-flags.ts';
import {REPEATED_FLAGS} from '../resume/flags.ts';
import {toHookEvents, readPayload} from './payload.ts';

export const hook: Hook = async (call) => {
  const {atMs, env, settings} = call;
  const payload = readPayload(call.payload);
  if (!payload) return undefined;

  // Our parent is usually a throwaway shell.
  const agentProcess = processRef(Number(env.CLAUDE_PID) || parentOutsideShells());
  const configDir = resolveConfigDir(env);
  const entrypoint = env.CLAUDE_CODE_ENTRYPOINT ?? '';
  const cwd = env.CLAUDE_PROJECT_DIR ?? payload.cwd;
  const hookEvents = toHookEvents(payload, atMs, settings);
  const terminal = pickTerminalEnv(env);
  const origin = {atMs, process: agentProcess, home: configDir, cwd, entrypoint, terminal};
  if (hookEvents.start && payload.source !== 'clear') {
    const args = readLaunchArguments(agentProcess.pid);
    const flags = pickFlags(args, REPEATED_FLAGS, payload.cwd);
    hookEvents.launch = {atMs, flags, isTeammate: args.includes('--agent-id')};
  }
  sessionFiles.report(toSessionId(agentProcess), {...hookEvents, origin});
  if (hookEvents.start || hookEvents.userPrompt) rememberConfigDir('claude', configDir);
  if (hookEvents.userPrompt && !isUnattended(entrypoint, undefined)) recordDesktopEnv();

  if (payload.hook_event_name !== 'PermissionRequest') return undefined;
  const {handlePermissionRequest} = await import('./permission-request.ts');
  return handlePermissionRequest(payload, call, agentProcess, configDir);
};
