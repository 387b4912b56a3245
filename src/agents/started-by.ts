/** By agent: variables that it sets for every command that it runs. */
const MARKERS: Record<string, string[]> = {
  'Claude Code': ['CLAUDECODE', 'CLAUDE_CODE_ENTRYPOINT', 'CLAUDE_CODE_SESSION_ID'],
  Codex: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_CI'],
};

/** The name of the agent that started a process with this environment, if one did. */
export function startingAgent(env: NodeJS.ProcessEnv): string | undefined {
  return Object.keys(MARKERS).find((agent) => MARKERS[agent]?.some((name) => env[name]));
}
