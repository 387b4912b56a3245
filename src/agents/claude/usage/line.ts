import {parseObject} from '../../../usage/parser.ts';

/** A reply's counters. */
export interface ReplyUsage {
  type?: unknown;
  model?: unknown;
  input_tokens?: unknown;
  output_tokens?: unknown;
  cache_read_input_tokens?: unknown;
  cache_creation_input_tokens?: unknown;
  cache_creation?: {ephemeral_5m_input_tokens?: unknown; ephemeral_1h_input_tokens?: unknown} | null;
  server_tool_use?: {web_search_requests?: unknown} | null;
  speed?: unknown;
  inference_geo?: unknown;
  iterations?: (ReplyUsage | null)[] | null;
}

/** What the ledger reads of a transcript's line. Nothing in it is validated. */
export interface UsageLine {
  type?: unknown;
  subtype?: unknown;
  uuid?: unknown;
  timestamp?: unknown;
  cwd?: unknown;
  sessionId?: unknown;
  requestSessionId?: unknown;
  requestedModel?: unknown;
  message?: {id?: unknown; model?: unknown; stop_reason?: unknown; usage?: ReplyUsage | null} | null;
  data?: {message?: UsageLine | null} | null;
  compactMetadata?: {trigger?: unknown; preTokens?: unknown} | null;
}

const OPENING_BRACKET = 0x5b;
/** The start of `],"stop_reason"`. A search for eight bytes or more would first build a table. */
const CONTENT_END = Buffer.from('],"stop');
/** The end of `input_tokens` and `preTokens`, as keys. */
const COUNTER = Buffer.from('kens"');
const LONGEST_COUNT = 'kens":4294967295'.length;

/**
 * Decodes one transcript's lines in order. Parsing is most of a scan, so a reply in the usual layout is parsed without
 * its content, and not at all when it repeats the line before it, as each of its blocks does.
 */
export function createDecoder(): (bytes: Buffer) => UsageLine | undefined {
  let [lastHeading, lastCounters] = ['', ''];
  return (bytes) => {
    const start = bytes.indexOf(OPENING_BRACKET) + 1;
    const end = bytes.lastIndexOf(CONTENT_END);
    const before = bytes.toString('utf8', 0, start);
    if (end < start || !before.endsWith('"content":[')) return parseWhole(bytes);

    const after = bytes.toString('utf8', end);
    const heading = before.slice(before.indexOf('"message":'));
    if (heading === lastHeading && after.slice(0, lastCounters.length) === lastCounters) return undefined;
    const line: UsageLine | undefined = parseObject(before + after);
    const {id, model, usage} = line?.message ?? {};
    const countersEnd = after.lastIndexOf('kens":');
    if (line?.type !== 'assistant' || typeof id !== 'string' || !model || !usage) return parseWhole(bytes);
    if (heading.includes(id) && countersEnd > 0) {
      lastHeading = heading;
      lastCounters = after.slice(0, countersEnd + LONGEST_COUNT);
    }
    return line;
  };
}

function parseWhole(bytes: Buffer): UsageLine | undefined {
  return bytes.includes(COUNTER) ? parseObject(bytes.toString()) : undefined;
}
