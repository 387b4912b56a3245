import type {ConversationItem} from '../../../core/conversation.ts';
import {loadModifiedAt, type Reader} from '../../../store/reader.ts';
import {BackwardLines} from '../../../system/backward-lines.ts';
import type {CreateConversationReader} from '../../agent.ts';
import {TurnCollector} from '../../shared/conversation.ts';
import {findLatestRollout, findRollout, readHeader} from '../rollout/file.ts';
import {eventFiles, snapshotFiles} from '../state/records.ts';
import {type Entry, parseEntry} from './entry.ts';

export const createConversationReader: CreateConversationReader = (
  {configDir, conversationId: id},
  turnCount,
) => {
  const opened = new Map<string, BackwardLines<Entry>>();

  /** After a rewind or a fork, a rollout holds only what came since. Its header names the one that has the rest. */
  function* readLines(newest: string | null, reader: Reader) {
    const visited = new Set<string>();
    let end = Infinity;
    for (let file = newest; file && !visited.has(file);) {
      visited.add(file);
      // This read makes the reader watch the file.
      const header = reader.read(file, loadModifiedAt) === undefined ? undefined : readHeader(file, reader);
      if (!header) return;
      const lines = opened.get(file) ?? new BackwardLines(file, (bytes) => parseEntry(bytes, header.cwd));
      opened.set(file, lines);
      yield* lines.read(end);
      if (!header.history_base) return;
      end = header.history_base.end_byte_offset;
      file = findRollout(configDir, header.history_base.thread_id, reader);
    }
  }

  return ({reader}) => {
    const reported = snapshotFiles.read(id, reader)?.rollout ?? eventFiles.read(id, reader)?.origin?.rollout;
    const file = findLatestRollout(configDir, id, reported ?? null, reader);
    const collector = new TurnCollector(turnCount);
    const toItems = createCallMatcher();
    let bytesRead = 0;
    for (const {entry, bytes} of readLines(file, reader)) {
      if (!collector.add(entry ? toItems(entry) : [], bytesRead)) break;
      bytesRead += bytes;
    }
    for (const lines of opened.values()) lines.forgetUnused();
    return collector.toConversation();
  };
};

/**
 * Gives a function that turns entries, the newest first, into items. A call shows only if Codex wrote no item for what
 * it did, as while it runs. Those items do not name their call, but lie between the call and its output.
 */
function createCallMatcher(): (entry: Entry) => ConversationItem[] {
  let toolCount = 0;
  let countAtTurnEnd = 0;
  let hasTurnEnded = false;
  /** By call id: how it ended, and how many tool items came after it. */
  const outputs = new Map<string, {status: 'done' | 'failed'; count: number}>();
  /** What was done later in the same turn. A command's item is written a moment before its call's output. */
  const finished = new Set<string>();
  return (entry) => {
    if (entry.kind === 'output') {
      // The item of an aborted call can come after its output, up to the end of the turn.
      outputs.set(
        entry.callId,
        entry.isAborted ? {status: 'failed', count: countAtTurnEnd} : {status: 'done', count: toolCount},
      );
      return [];
    }
    if (entry.kind !== 'call') {
      if (entry.kind === 'end') {
        hasTurnEnded = true;
        countAtTurnEnd = toolCount;
        finished.clear();
      }
      for (const item of entry.items) {
        if (item.kind !== 'tool') continue;
        toolCount++;
        finished.add(`${item.tool} ${item.summary}`);
      }
      return entry.items;
    }
    const {callId, tool, summary} = entry;
    const output = outputs.get(callId);
    if (output === undefined) {
      if (finished.has(`${tool} ${summary}`)) return [];
      return [{kind: 'tool', tool, summary, status: hasTurnEnded ? 'failed' : 'started', changes: []}];
    }
    return toolCount > output.count
      ? []
      : [{kind: 'tool', tool, summary, status: output.status, changes: []}];
  };
}
