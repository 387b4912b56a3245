import type {PullRequest} from '../core/session.ts';
import type {IncomingSample} from './model/limit-samples.ts';
import {type CallOrigin, type ApiCall, MAX_CALL_USD} from './model/api-call.ts';
import type {PriceList} from './model/prices.ts';

/** Where a parser reports what it finds in a transcript. */
export interface ParserOutput {
  /** `home` defaults to the config folder in which the transcript was found. */
  addCall(origin: Pick<CallOrigin, 'session' | 'cwd' | 'model'> & {home?: string}, call: ApiCall): void;
  /** The keys of all this agent's calls so far, even from deleted transcripts. Slow the first time. */
  countedKeys(): Set<number>;
  /** `plan` is any text that changes when the account's limits do. */
  addLimitSample(sample: IncomingSample, plan: string | null): void;
  /** Reports an automatic compaction of a context of `tokens`. */
  addCompaction(model: string, tokens: number, atMs: number): void;
}

/** A transcript to parse, from the offset where the last scan stopped. */
export interface UsageTranscript {
  file: string;
  /** The paths of all the transcripts that this scan found. */
  siblings: string[];
  /** The `LineParser.state` at that offset; undefined at the start of the file. */
  state: unknown;
}

export interface LineParser {
  /** The buffer is reused, so do not keep `line`. The last line of one scan may come again as the first of the next. */
  parseLine: (line: Buffer) => void;
  /** What the next scan needs, as plain JSON. */
  state: unknown;
}

/** Everything that usage needs to know about one agent. */
export interface UsageParser {
  /** As in a session's `agent`. */
  agent: string;
  listConfigDirs(): string[];
  /** The transcripts of a config folder, or the folders that hold them at any depth. Paths may be relative to it. */
  listPaths(configDir: string): string[];
  /** The transcripts are logs that our own plugin writes, so the scan removes old ones after it has counted them. */
  readsOurLogs?: true;
  /** Matches the start of the lines that are sure to hold no usage, which are most of the bytes. */
  skip: RegExp;
  /** The prices of the models that the agent's maker sells. They apply to every agent. */
  priceList?: PriceList;
  parse(transcript: UsageTranscript, output: ParserOutput): LineParser;
  /** The default context size at which a model, as `modelWithWindow` names it, is compacted. */
  usualCompaction?(model: string): number | undefined;
  /** For an agent that caches its limits outside its transcripts; undefined without a subscription. */
  readAccount?(configDir: string): {plan: string; samples: IncomingSample[]} | undefined;
  /** Makes the agent refresh the cache that `readAccount` reads. */
  refreshAccount?(configDir: string): Promise<unknown>;
}

export interface StatusLineInput {
  agent: string;
  conversationId: string;
  configDir: string;
  modelId: string;
  modelName: string;
  tokens: number;
  share: number | null;
  usd: number;
  /** The total time of the session's API calls, which grows with each reply. */
  apiMs: number;
  pullRequest: PullRequest | null;
  /** The limits as the agent gave them; null without a subscription. */
  rawLimits: unknown;
  readLimitSamples(hasReliableTime: boolean): IncomingSample[];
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

/** Returns 0 for a value that is not a valid count. */
export function readCount(value: unknown): number {
  return typeof value === 'number' && value > 0 && value < 2 ** 32 ? Math.floor(value) : 0;
}

/** Returns undefined unless the value is a plausible cost. Agents report 0 for a model whose price they do not know. */
export function readUsd(value: unknown): number | undefined {
  return typeof value === 'number' && value > 0 && value < MAX_CALL_USD ? value : undefined;
}

/** Returns '' for a value that is not a string, and cuts a very long one. */
export function readString(value: unknown): string {
  return typeof value === 'string' ? value.slice(0, 4096) : '';
}
