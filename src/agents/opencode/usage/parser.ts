import {MINUTE_MS} from '../../../core/time.ts';
import {statePath} from '../../../store/paths.ts';
import {
  type ApiCall,
  type CacheState,
  EMPTY_CACHE_STATE,
  flagCacheMiss,
  hashCallId,
} from '../../../usage/model/api-call.ts';
import {baseModel} from '../../../usage/model/models.ts';
import {parseObject, readCount, readString, readUsd, type UsageParser} from '../../../usage/parser.ts';
import {type LoggedReply, USAGE_LOG_FOLDER} from './recorder.ts';

/** Reads the log that `recorder.ts` writes. Several terminals may log the same reply, which then counts once. */
export const usageParser: UsageParser = {
  agent: 'opencode',
  // All config folders share the log, and each line names its own.
  listConfigDirs: () => [statePath(USAGE_LOG_FOLDER)],
  listPaths: () => ['.'],
  readsOurLogs: true,
  skip: /^$/,
  parse(transcript, output) {
    const caches = (transcript.state as Record<string, CacheState> | undefined) ?? {};
    return {
      state: caches,
      parseLine(bytes) {
        const reply: Partial<LoggedReply> = parseObject(bytes.toString()) ?? {};
        const session = readString(reply.session);
        if (!session || !readString(reply.id)) return;
        const call = toApiCall(reply);
        const cache = caches[session] ?? EMPTY_CACHE_STATE;
        if (!reply.isSubagent && call.atMs > cache.atMs)
          caches[session] = reply.isCompaction
            ? {...cache, compacted: true}
            : flagCacheMiss(cache, call, 5 * MINUTE_MS);
        const model = baseModel(readString(reply.model)) || 'unknown';
        output.addCall({session, cwd: readString(reply.cwd), model, home: readString(reply.configDir)}, call);
      },
    };
  },
};

function toApiCall({id, atMs, tokens, cost}: Partial<LoggedReply>): ApiCall {
  return {
    key: hashCallId(`opencode ${id}`),
    atMs: Math.floor(Number(atMs)),
    input: readCount(tokens?.input),
    output: readCount(tokens?.output) + readCount(tokens?.reasoning),
    cacheWrite5m: readCount(tokens?.cache?.write),
    cacheWrite1h: 0,
    cacheRead: readCount(tokens?.cache?.read),
    webSearches: 0,
    flags: 0,
    reportedUsd: readUsd(cost),
  };
}
