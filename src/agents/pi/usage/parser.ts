import os from 'node:os';
import path from 'node:path';
import {pickTexts} from '../../../core/json.ts';
import {MINUTE_MS} from '../../../core/time.ts';
import {readText} from '../../../system/files.ts';
import {
  type ApiCall,
  type CacheState,
  EMPTY_CACHE_STATE,
  flagCacheMiss,
  hashCallId,
} from '../../../usage/model/api-call.ts';
import {baseModel} from '../../../usage/model/models.ts';
import {parseObject, readCount, readString, readUsd, type UsageParser} from '../../../usage/parser.ts';
import {listConfigDirs, sessionsFolder} from '../config-dirs.ts';

/** `input` leaves out the cache, and `output` includes the reasoning. */
type Usage = Partial<Record<'input' | 'output' | 'cacheRead' | 'cacheWrite' | 'cacheWrite1h', unknown>> & {
  cost?: {total?: unknown} | null;
};

/** Replies and tool results have their usage in `message`. Compactions, summaries and `usage` lines have their own. */
interface Line extends Partial<Record<'type' | 'id' | 'timestamp' | 'cwd' | 'role' | 'model', unknown>> {
  usage?: Usage | null;
  message?: Line | null;
}

interface State {
  session: string;
  cwd: string;
  model: string;
  cache: CacheState;
}

export const usageParser: UsageParser = {
  agent: 'pi',
  listConfigDirs,
  listPaths,
  skip: /^\{"type":"message",[^{]*\{"role":"(?:user|system)"/,
  parse(transcript, output) {
    const state = (transcript.state as State | undefined) ?? {
      session: '',
      cwd: '',
      model: '',
      cache: EMPTY_CACHE_STATE,
    };

    function count(line: Line): void {
      if (line.type === 'session')
        Object.assign(state, {session: readString(line.id), cwd: readString(line.cwd)});
      if (line.type === 'compaction') state.cache = {...state.cache, compacted: true};
      const {usage, role, model: named} = line.message ?? line;
      if (!usage || !state.session) return;
      const call = toApiCall(line, usage);
      // A summary comes from the session's model, but a tool can use any.
      const model = baseModel(readString(named)) || (role !== 'toolResult' && state.model) || 'unknown';
      // A reply that failed or was interrupted has only zeros.
      if (role === 'assistant' && call.output > 0)
        Object.assign(state, {model, cache: flagCacheMiss(state.cache, call, 5 * MINUTE_MS)});
      output.addCall({session: state.session, cwd: state.cwd, model}, call);
    }

    return {state, parseLine: (bytes) => count(parseObject(bytes.toString()) ?? {})};
  },
};

/** The default folder, and those that a variable or the settings put in its place. */
function listPaths(configDir: string): string[] {
  const settings = parseObject(readText(path.join(configDir, 'settings.json')) ?? '');
  const chosen = [process.env.PI_CODING_AGENT_SESSION_DIR, pickTexts(settings, ['sessionDir']).sessionDir]
    .map((folder = '') => folder.replace(/^~(?=[\\/])/, () => os.homedir()))
    .filter((folder) => path.isAbsolute(folder));
  return [...new Set([sessionsFolder(configDir), ...chosen])];
}

function toApiCall({id, timestamp}: Line, usage: Usage): ApiCall {
  const cacheWrite1h = readCount(usage.cacheWrite1h);
  return {
    // A fork or a clone copies lines with their ids and times. An id alone has only eight hex digits.
    key: hashCallId(`pi ${readString(id)} ${readString(timestamp)}`),
    atMs: Date.parse(readString(timestamp)),
    input: readCount(usage.input),
    output: readCount(usage.output),
    cacheWrite5m: Math.max(0, readCount(usage.cacheWrite) - cacheWrite1h),
    cacheWrite1h,
    cacheRead: readCount(usage.cacheRead),
    webSearches: 0,
    flags: 0,
    reportedUsd: readUsd(usage.cost?.total),
  };
}
