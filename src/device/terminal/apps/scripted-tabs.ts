import {type Run, run, runOrThrow} from '../../../system/run.ts';
import type {TerminalProcess} from '../process.ts';
import type {Tabs} from './app.ts';

/** The first script for an application waits while macOS asks the user for permission. */
const PERMISSION_TIMEOUT_MS = 30_000;

interface Scripts {
  bundleId: string;
  /** An expression for the id of the current pane. */
  current: string;
  /** Statements that select the pane whose id is `wanted`, and return "found". */
  select: string;
  findPaneId(terminal: TerminalProcess): string | null | undefined;
}

/** The arguments of `osascript` for statements that run inside an application, with `wanted` set to the first value. */
export function tellApplication(bundleId: string, statements: string, ...values: string[]): string[] {
  const application = `application id "${bundleId}"`;
  // Merely telling an application would start it.
  const body = `if ${application} is not running then return ""
tell ${application}
${statements}
end tell
return ""`;
  if (values.length === 0) return ['-e', body];
  // Values reach the script as `argv`, and never as source.
  return ['-e', `on run argv\nset wanted to item 1 of argv\n${body}\nend run`, '--', ...values];
}

/** The id of an application's current pane. */
export async function currentPane({bundleId, current}: Scripts, cachedRun: Run): Promise<string | undefined> {
  const {ok, stdout} = await cachedRun('osascript', tellApplication(bundleId, `return ${current}`));
  return ok && stdout ? stdout : undefined;
}

/** The tabs of a macOS terminal, by AppleScript. */
export function scriptedTabs(scripts: Scripts): Tabs {
  return {
    raises: true,
    remedy:
      'If macOS refused to select it, allow that under System Settings, Privacy & Security, Automation.',
    async requestPermission(timeoutMs) {
      const args = tellApplication(scripts.bundleId, 'return count of windows', '');
      await runOrThrow('osascript', args, {timeoutMs});
    },
    async isSelected(terminal, cachedRun) {
      const id = scripts.findPaneId(terminal);
      const current = id ? await currentPane(scripts, cachedRun) : undefined;
      return current === undefined ? null : current === id;
    },
    async select(terminal) {
      const id = scripts.findPaneId(terminal);
      if (!id) return false;
      const args = tellApplication(scripts.bundleId, scripts.select, id);
      const {ok, stdout} = await run('osascript', args, {timeoutMs: PERMISSION_TIMEOUT_MS});
      return ok && stdout === 'found';
    },
  };
}
