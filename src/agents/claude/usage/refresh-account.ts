// @lazy-bundle claude-refresh-account
import {SECOND_MS} from '../../../core/time.ts';
import {run} from '../../../system/run.ts';
import {resolveConfigDir} from '../config-dirs.ts';

/** Runs `/usage`, which sends nothing to a model. It leaves no session behind, and runs no hooks. */
export function refreshAccount(configDir: string): Promise<unknown> {
  const args = ['-p', '/usage', '--no-session-persistence', '--settings', '{"disableAllHooks":true}'];
  // With CLAUDE_CONFIG_DIR set, even to the default folder, Claude Code looks for its sign-in in another file.
  const env = {CLAUDE_CONFIG_DIR: configDir === resolveConfigDir({}) ? undefined : configDir};
  return run('claude', args, {env, timeoutMs: 30 * SECOND_MS});
}
