/** A flag takes a value when it has a `value`, which names that value in the help. */
export interface FlagSpec {
  help: string;
  value?: string;
  /** For shell completions. */
  choices?: string[];
}

/** One command, as data: it drives parsing, the help, the docs and the shell completions. */
export interface CommandSpec {
  name: string;
  load: () => Promise<{run: RunCommand}>;
  summary: string;
  /** What follows the name, flags aside, such as "[SESSION]". A command without it takes no arguments. */
  args?: string;
  /** Fixed words that the first argument can be, for shell completions. */
  words?: string[];
  flags?: Record<string, FlagSpec>;
  /** Without the leading "bellboard". */
  examples?: string[];
}

export interface Invocation {
  args: string[];
  /** The words after `--`. They are in `args` too. */
  rest: string[];
  flags: Record<string, string | boolean | undefined>;
}

/** Throws `UserError` for what the user can fix; sets `process.exitCode` for any other failure. */
export type RunCommand = (invocation: Invocation) => void | Promise<void>;
