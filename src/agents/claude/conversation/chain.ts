// A transcript is a tree: each line names its parent. A rewind, or a second process, starts another branch in it.
import type {ConversationItem} from '../../../core/conversation.ts';
import type {TurnCollector} from '../../shared/conversation.ts';
import {LATE_STAMP_MS, PAIRING_MS} from '../state/turn.ts';
import type {CallResult, Entry} from './entry.ts';

/** The lines of a transcript, the newest first. */
type Lines = Iterable<{entry: Entry | undefined; bytes: number}>;

/**
 * The line at which one process's branch ends: the newest that follows from the prompt that it was sent at `atMs`.
 * For a process that has had no prompt, `atMs` is when it opened the conversation.
 */
export function findLastLine(
  lines: Lines,
  {atMs, isPrompt}: {atMs: number; isPrompt: boolean},
  collector: TurnCollector,
): string | undefined {
  type Leaf = {id: string; bytesRead: number};
  /** By a line that was not reached yet: the newest line below it. */
  const leaves = new Map<Entry['parentId'], Leaf>();
  let late: Leaf | undefined;
  let hasOtherPrompts = false;
  let bytesRead = 0;
  for (const {entry, bytes} of lines) {
    // Without another process's prompt, the branch is that of the newest line, however long its turn is.
    if (collector.isOverBudget(hasOtherPrompts ? bytesRead / 16 : bytesRead)) break;
    bytesRead += bytes;
    if (entry?.id === undefined) continue;
    const leaf = leaves.get(entry.id) ?? {id: entry.id, bytesRead};
    leaves.delete(entry.id);
    const delayMs = entry.sentAtMs - atMs;
    if (entry.sentAtMs === 0) {
      if (leaf.bytesRead < (leaves.get(entry.parentId)?.bytesRead ?? Infinity))
        leaves.set(entry.parentId, leaf);
    } else if (delayMs < PAIRING_MS) {
      return delayMs > -PAIRING_MS ? leaf.id : (late ?? leaf).id;
    } else {
      hasOtherPrompts = true;
      if (isPrompt && delayMs < LATE_STAMP_MS) late = leaf;
    }
  }
  return late?.id;
}

/** Adds the branch that ends at `lastId` to `collector`, or that of the newest line. Gives the time of its last item. */
export function collectBranch(lines: Lines, lastId: string | undefined, collector: TurnCollector): number {
  const results = new Map<string | undefined, CallResult>();
  /** By message id. The chain can pass by some of a reply's parallel calls. */
  const passedCalls = new Map<string | undefined, Entry['items']>();
  const withResult = ({callId, ...item}: Entry['items'][number]): ConversationItem => {
    const result = results.get(callId);
    return item.kind === 'tool' && result ? {...item, status: result.status, changes: result.changes} : item;
  };
  let wantedId = lastId;
  let isStarted = lastId === undefined;
  let bytesRead = 0;
  let lastAtMs = 0;
  for (const {entry, bytes} of lines) {
    for (const result of entry?.results ?? []) results.set(result.callId, result);
    const isOnBranch = !!entry && (wantedId === undefined || entry.id === wantedId);
    const items = entry ? [...entry.items, ...(passedCalls.get(entry.messageId) ?? [])] : [];
    if (!collector.add(isOnBranch ? items.map(withResult) : [], bytesRead)) break;
    isStarted ||= isOnBranch;
    if (isStarted) bytesRead += bytes;
    if (!isOnBranch) {
      if (entry?.messageId) passedCalls.set(entry.messageId, items);
      continue;
    }
    passedCalls.delete(entry.messageId);
    if (items.length > 0) lastAtMs ||= entry.atMs;
    if (entry.parentId === null) break;
    wantedId = entry.parentId;
  }
  return lastAtMs;
}
