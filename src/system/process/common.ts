// What the files of all platforms share. Other folders import it through `index.ts`.
import os from 'node:os';
import * as z from 'zod/mini';

/** A pid alone is reused. Together with its start and its pid namespace, it names one process for good. */
export const processRefSchema = z.lazy(() =>
  z.object({
    pid: z.int().check(z.positive()),
    /** On Linux, clock ticks since boot; elsewhere, a time in ms at which it already ran. Null when it is not known. */
    start: z.nullable(z.string()),
    /** On Linux, the pid namespace, such as `pid:[4026531836]`. Stored records use this name. */
    domain: z.nullable(z.string()),
  }),
);

export type ProcessRef = z.infer<typeof processRefSchema>;

/** `foreign`: the pid belongs to another namespace, so nothing here can tell. */
export type Liveness = 'alive' | 'dead' | 'foreign';

export type Variables = Record<string, string | undefined>;

/** A process of this user that runs in a terminal. */
export interface ForegroundProcess {
  ref: ProcessRef;
  /** The program and its arguments. `ps` does not keep quotes, so off Linux each word counts as one. */
  args: string[];
  /** Only the variables that were asked for, since an environment holds secrets. */
  env: Variables;
  cwd: string;
  startedAtMs: number;
}

export interface ProcessNode {
  pid: number;
  parent: number;
  /** Such as /dev/pts/3. */
  tty: string | null;
}

export interface ProcessCommand {
  pid: number;
  /** The program and its arguments. */
  args: string[];
}

export interface OpenFiles {
  paths: string[];
  listensOnTcp: boolean;
}

/** The listener's pid. `gone`: nothing listens on the port. `unknown`: something does, or might, that cannot be named. */
export type PortListener = number | 'gone' | 'unknown';

/** How exactly a start time is known off Linux, where `ps` counts whole seconds. */
export const START_SLACK_MS = 2000;

export function bootedAtMs(): number {
  return Date.now() - os.uptime() * 1000;
}

/** A process can end between any two questions about it. */
export function unlessGone<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

/** Kills the process group that a process leads, if anything is left of it. On Windows, kills only that process. */
export function killGroup(leaderPid: number): void {
  unlessGone(() => process.kill(process.platform === 'win32' ? leaderPid : -leaderPid, 'SIGKILL'));
}
