import type {FlagRules} from '../../shared/launch-flags.ts';

/**
 * The launch flags that are repeated. None holds a prompt or skips a permission request. `--settings` and `--agent` are
 * left out because they can set any permission mode, and `--model` because Claude Code restores the model in use.
 */
export const REPEATED_FLAGS: FlagRules = {
  '--effort': {value: /^\w+$/},
  '--fallback-model': {value: /^\S+$/},
  '--permission-mode': {value: /^(?:default|manual|plan)$/},
  '--setting-sources': {value: /^[a-z,]*$/},
  '--add-dir': {isPath: true, isList: true},
  '--plugin-dir': {isPath: true},
  // Inline JSON can hold secrets.
  '--mcp-config': {isPath: true, isList: true, value: /^[^{]+$/},
  '--tools': {isList: true, value: /^[\w, ]*$/},
  '--disallowedTools': {isList: true, value: /./},
  '--disallowed-tools': {isList: true, value: /./},
  '--strict-mcp-config': {},
  '--restricted': {},
  '--disable-slash-commands': {},
  '--chrome': {},
  '--no-chrome': {},
  '--ide': {},
  '--verbose': {},
  '--ax-screen-reader': {},
};

/** Claude Code does not restore plan mode. So the flag for it follows the session's last mode, whatever it started in. */
export function withPlanMode(flags: string[], lastMode: string | null): string[] {
  if (lastMode === null) return flags;
  const isPlanning = lastMode === 'plan';
  const index = flags.lastIndexOf('--permission-mode');
  const isOutdated = index >= 0 && (isPlanning || flags[index + 1] === 'plan');
  const others = isOutdated ? flags.toSpliced(index, 2) : flags;
  return isPlanning ? [...others, '--permission-mode', 'plan'] : others;
}
