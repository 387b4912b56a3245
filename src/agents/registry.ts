// The only list of agents. To add one, import its `agent.ts` and put it in `AGENTS`.
import type {Agent} from './agent.ts';
import * as claude from './claude/agent.ts';
import * as codex from './codex/agent.ts';
import * as copilot from './copilot/agent.ts';
import * as opencode from './opencode/agent.ts';
import * as pi from './pi/agent.ts';

const AGENTS: Agent[] = [claude, codex, opencode, pi, copilot];

// Keep the form of these lines. The build expands each `map` to `[claude.info, codex.info]`, so that a bundle holds
// only the parts that it uses. See `onlyUsedAgentParts` in scripts/build.js.
export const AGENT_INFOS = AGENTS.map((agent) => agent.info);
export const SOURCES = AGENTS.map((agent) => agent.source);
export const TEXT_CLEANUPS = AGENTS.map((agent) => agent.findTextCleanups);
export const CONVERSATION_READERS = AGENTS.map((agent) => agent.createConversationReader);
export const HOOK_LOADERS = AGENTS.map((agent) => agent.loadHook);
export const INSTALLERS = AGENTS.map((agent) => agent.installer);
export const RESUMERS = AGENTS.map((agent) => agent.resumer);
export const STATUS_INPUT_PARSERS = AGENTS.map((agent) => agent.parseStatusInput);
export const USAGE_PARSERS = /* @__PURE__ */ AGENTS.map((agent) => agent.usageParser).filter(
  (part) => !!part,
);
export const CONNECTION_STARTERS = /* @__PURE__ */ AGENTS.map((agent) => agent.startConnection).filter(
  (part) => !!part,
);

/** The name of the agent that started a process with this environment, if one did. */
export function findStartingAgent(env: NodeJS.ProcessEnv): string | undefined {
  return AGENT_INFOS.find(({markerVariables}) => markerVariables.some((name) => env[name]))?.name;
}
