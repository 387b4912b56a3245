// The part of Claude Code's plugin API that we use. Claude Code writes the full declarations beside a plugin that it
// loads with `--plugin-dir`, but they are in no package.

/** What Claude Code passes to every handler. It reads a plugin's source for the calls, so the parameter is named `$`. */
export interface Engine {
  plugin: {root: string};
  session: {id(): Promise<string>};
  prompt: {submit(prompt: {text: string; asUser: true}): Promise<{drop?: string}>};
  command: {run(command: {command: string; args: string}): Promise<unknown>};
  turn: {abort(turn: {turnId: string}): Promise<void>};
  tool: {call(call: {tool: 'TaskStop'; task_id: string}): Promise<unknown>};
  clock: {sleep(ms: number): Promise<void>};
  fs: {
    exists(path: string): Promise<boolean>;
    list(path: string): Promise<{name: string}[]>;
    read(path: string): Promise<string>;
    write(path: string, text: string): Promise<void>;
    rename(from: string, to: string): Promise<void>;
    /** Rejects when the file is missing. */
    remove(path: string): Promise<void>;
  };
  process: {
    hookEnv(): Promise<Record<string, string>>;
    /** The child lives until the plugin is unloaded or Claude Code exits. */
    open(request: {argv: string[]; cwd: string}): Promise<{token: unknown; pid?: number}>;
    /** Waits for the child's next output. The result has no `text` once the child has exited. */
    read(child: {token: unknown}): Promise<{text?: string}>;
    close(child: {token: unknown}): Promise<void>;
  };
}

export interface CommandOutcome {
  result?: {backgroundedByTurnAbort?: boolean; backgroundTaskId?: string};
}

/** For each event, what a handler gets and what it gives back. */
export interface Events {
  'session.start': [{isInteractive: boolean}, unknown];
  'turn.start': [{turnId: string; agentId?: string}, unknown];
  'turn.complete': [{turnId: string}, unknown];
  'session.state': [{status: 'idle' | 'busy' | 'waiting'}, unknown];
  'classic.UserPromptSubmit': [{prompt: string}, {block?: string}];
  'tool.call': [object, CommandOutcome];
}

type Handler<Name extends keyof Events> = (
  $: Engine,
  event: Events[Name][0],
  next: (event: Events[Name][0]) => Promise<Events[Name][1]>,
) => Promise<Events[Name][1]>;

/** Registers a handler, for every such event or only for those with the fields of `filter`. */
export interface On {
  <Name extends keyof Events>(name: Name, handler: Handler<Name>): void;
  <Name extends keyof Events>(name: Name, filter: object, handler: Handler<Name>): void;
}
