import path from 'node:path';
import {MINUTE_MS} from '../../../core/time.ts';
import {listFolder} from '../../../system/files.ts';
import {
  type ApiCall,
  type CacheState,
  EMPTY_CACHE_STATE,
  flagCacheMiss,
  hashCallId,
} from '../../../usage/model/api-call.ts';
import {baseModel} from '../../../usage/model/models.ts';
import {readCount, readString, readUsd, type UsageParser} from '../../../usage/parser.ts';
import {asObject, eventsFile, listConfigDirs, parseLine, type SessionLine, sessionsFolder} from '../files.ts';

/** Copilot counts in billionths of an AI credit, and GitHub sells a credit for one cent. */
const NANO_CREDITS_PER_USD = 1e11;

interface State {
  cwd: string;
  model: string;
  cache: CacheState;
}

export const usageParser: UsageParser = {
  agent: 'copilot',
  listConfigDirs,
  listPaths: (configDir) =>
    listFolder(sessionsFolder(configDir)).flatMap((id) =>
      id.includes('.') ? [] : eventsFile(configDir, id),
    ),
  skip: /^\{"type":"(?!session\.(?:start|resume|usage_record|compaction_complete)")/,
  parse({file, state: stored}, output) {
    const state = (stored as State | undefined) ?? {cwd: '', model: '', cache: EMPTY_CACHE_STATE};
    const session = path.basename(path.dirname(file));

    function count(line: SessionLine): void {
      const {type, data, agentId} = line;
      if (type === 'session.start' || type === 'session.resume')
        state.cwd ||= readString(asObject(data.context).cwd);
      // The sums in `session.shutdown` repeat the usage records, and no usage record covers a compaction.
      const isCompaction = type === 'session.compaction_complete';
      if (!isCompaction && type !== 'session.usage_record') return;
      const usage = asObject(isCompaction ? data.compactionTokensUsed : data.usage);
      const model = baseModel(readString(usage.model)) || state.model || 'unknown';
      const call = toApiCall(line, usage);
      if (!agentId && isCompaction) state.cache = {...state.cache, compacted: data.success === true};
      else if (!agentId)
        Object.assign(state, {model, cache: flagCacheMiss(state.cache, call, 5 * MINUTE_MS)});
      output.addCall({session, cwd: state.cwd, model}, call);
    }

    return {
      state,
      parseLine(bytes) {
        const line = parseLine(bytes);
        if (line) count(line);
      },
    };
  },
};

function toApiCall({id, atMs}: SessionLine, usage: Record<string, unknown>): ApiCall {
  const [cacheRead, cacheWrite5m] = [readCount(usage.cacheReadTokens), readCount(usage.cacheWriteTokens)];
  const credits = usage.aiCreditsStatus === 'partial' ? 0 : Number(asObject(usage.copilotUsage).totalNanoAiu);
  return {
    // A fork copies lines with their ids.
    key: hashCallId(`copilot ${id}`),
    atMs,
    input: Math.max(0, readCount(usage.inputTokens) - cacheRead - cacheWrite5m),
    output: readCount(usage.outputTokens),
    cacheWrite5m,
    cacheWrite1h: 0,
    cacheRead,
    webSearches: 0,
    flags: 0,
    reportedUsd: readUsd(credits / NANO_CREDITS_PER_USD),
  };
}
