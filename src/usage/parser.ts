import type {IncomingSample} from './model/limit-samples.ts';
import type {CallOrigin, ApiCall} from './model/api-call.ts';

/** Takes what a transcript tells. */
export interface ParserOutput {
  addCall(origin: Pick<CallOrigin, 'session' | 'cwd' | 'model'>, call: ApiCall): void;
  /** The keys of this agent's steps so far, also from transcripts that are gone. The first call is slow. */
  countedKeys(): Set<number>;
  /** `plan` is any text that changes when the account's limits do. */
  addLimitSample(incoming: IncomingSample, plan: string | null): void;
  /** The agent compacted by itself at that many tokens. */
  addCompaction(model: string, tokens: number, atMs: number): void;
}

/** One transcript, about to be read from where the last scan left it. */
export interface UsageTranscript {
  file: string;
  /** Every transcript in the same agent folder. */
  siblings: string[];
  /** The parser's `state` at that place; undefined at the start. */
  state: unknown;
}

export interface LineParser {
  /** Takes one line, whose bytes it must not keep. The last line of one scan may be the first of the next. */
  parseLine: (line: Buffer) => void;
  /** What the next scan needs, as plain JSON. */
  state: unknown;
}

/** What the ledger needs to know about an agent. */
export interface UsageParser {
  /** As in a session's `agent`. */
  agent: string;
  listConfigDirs(): string[];
  /** The folders in a home that hold transcripts, at any depth. */
  folders: string[];
  /** Matches the start of the lines that are sure to hold no usage, which are most of the bytes. */
  skip: RegExp;
  parse(transcript: UsageTranscript, findings: ParserOutput): LineParser;
  /** The context at which a model, as `sizedModel` names it, is compacted, until a compaction shows otherwise. */
  usualCompaction?(model: string): number | undefined;
  /** For an agent that caches its limits outside its transcripts; undefined without a subscription. */
  readAccount?(configDir: string): {plan: string; samples: IncomingSample[]} | undefined;
  /** Has the agent renew that cache. */
  refreshAccount?(configDir: string): Promise<unknown>;
}

// A schema for each line would cost as much as the rest of a scan, so parsers check each value as they read it.

/** The object on a transcript's line, or undefined when it holds none. */
export function parseObject(line: string): object | undefined {
  try {
    const value: unknown = JSON.parse(line.trimStart());
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A token count from a transcript: 0 for anything that is none. */
export function readCount(value: unknown): number {
  return typeof value === 'number' && value > 0 && value < 2 ** 32 ? Math.floor(value) : 0;
}

/** A text from a transcript: empty for anything that is none. */
export function readString(value: unknown): string {
  return typeof value === 'string' ? value.slice(0, 4096) : '';
}
