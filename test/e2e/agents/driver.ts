/** A response of the agent's scripted API. */
type Step = unknown;

/** From `createGate`. The response waits there until the scenario opens it. */
type Gate = {reached: boolean; open(): void};

/** All that the scenarios know about one agent. */
export interface Driver {
  /** The agent's id on the board. */
  id: string;
  model: string;
  api: {requests: unknown[]; received(text: string): boolean; totals(purposes: string[]): object};
  /** The variables that lead the agent to its API. */
  env?: Record<string, string>;
  /** The purposes of the API calls whose usage the agent records. */
  recordedUsage: ('turn' | 'title' | 'compaction')[];
  /** A denial without a message ends the turn. */
  denialEndsTurn?: boolean;

  start(tmux): Promise<{pane: unknown; pid: number}>;
  /** Runs the agent without a terminal, on these steps. */
  exec(steps: Step[]): Promise<unknown>;
  /** A prompt that the API answers with these steps. */
  script(steps: Step[]): string;
  /** Makes the next compaction wait at the gate. */
  holdCompaction(gate: Gate): void;
  /** Forks the conversation in the terminal. */
  fork(user): Promise<unknown>;

  steps: {
    /** With a gate, the response stays unfinished until the gate opens. */
    say(text: string, gate?: Gate): Step;
    /** This step, once the gate opens. */
    after(gate: Gate, step: Step): Step;
    /** A command that starts with `touch` needs permission. */
    shell(command: string): Step;
    question(text: string, labels: string[]): Step;
    subagent?(steps: Step[]): Step;
    /** An error that the agent does not retry. */
    failure(message: string): Step;
    /** An error that the agent retries, and then this step. */
    failOnceBefore(step: Step): Step[];
  };

  /** What the terminal shows. */
  screen: {ready: RegExp; busy: RegExp; permission: RegExp; question: RegExp};
  /** The keys that interrupt a turn. */
  interruptKeys: string[];
  commands: {newConversation: string; exit: string};
  /** The agent keeps a subagent's dialog on screen after an answer from elsewhere. */
  keepsSubagentDialog?: boolean;
  /** A session stays open behind its fork, and comes to the front when the later session exits. */
  keepsForkedSession?: boolean;
}
