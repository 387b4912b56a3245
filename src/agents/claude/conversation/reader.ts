import fs from 'node:fs';
import path from 'node:path';
import type {ConversationItem, ConversationTarget} from '../../../core/conversation.ts';
import {loadModifiedAt, type ReadContext, type Reader} from '../../../store/reader.ts';
import {BackwardLines} from '../../../system/backward-lines.ts';
import type {CreateConversationReader} from '../../agent.ts';
import {createNote, NOTES, TurnCollector} from '../../shared/conversation.ts';
import {hasPassed} from '../../shared/session.ts';
import {sessionFiles, toSessionId} from '../state/hook-events.ts';
import {deriveTranscriptPath} from '../state/inputs.ts';
import {listStatusFiles, readStatusFile, type StatusFile, toProcessRef} from '../state/status-file.ts';
import {HOOK_DELAY_MS, latest} from '../state/turn.ts';
import {rewinds} from '../transcript/local-commands.ts';
import {collectBranch, findLastLine} from './chain.ts';
import {type Entry, parseEntry} from './entry.ts';

export const createConversationReader: CreateConversationReader = (target, turnCount) => {
  let open: {file: string; lines: BackwardLines<Entry>} | undefined;
  return (context) => {
    const {reader} = context;
    const processes = listStatusFiles(target.configDir, reader)
      .flatMap((pid) => readStatusFile(target.configDir, pid, reader) ?? [])
      .filter(({sessionId}) => sessionId === target.conversationId);
    const own = processes.find((file) => toSessionId(toProcessRef(file)) === target.id);
    const file = findTranscript(target, own, open?.file, reader);
    if (!file) return {items: [], hasEarlier: false};
    if (open?.file !== file) open = {file, lines: new BackwardLines(file, parseEntry)};

    const collector = new TurnCollector(turnCount);
    const start = own && findBranchStart(own, processes.length > 1);
    const lastId = start && findLastLine(open.lines.read(), start, collector);
    const lastAtMs = collectBranch(open.lines.read(), lastId, collector);
    open.lines.forgetUnused();
    const {items, hasEarlier} = collector.toConversation();
    const notes = own ? listUnwrittenNotes(target, own, {item: items.at(-1), atMs: lastAtMs}, context) : [];
    return {items: [...items, ...notes], hasEarlier};
  };
};

/** Undefined before the first prompt. The reader then watches the places where the transcript may appear. */
function findTranscript(
  {id, configDir, conversationId}: Parameters<CreateConversationReader>[0],
  own: StatusFile | undefined,
  lastFound: string | undefined,
  reader: Reader,
): string | undefined {
  const exists = (file: string | undefined) => !!file && reader.read(file, loadModifiedAt) !== undefined;
  const reported = sessionFiles.read(id, reader)?.conversation;
  const known = [
    reported?.id === conversationId ? reported.transcript : undefined,
    own && deriveTranscriptPath(configDir, own, reader),
    lastFound,
  ].find(exists);
  if (known) return known;
  const projects = path.join(configDir, 'projects');
  return reader
    .list(projects)
    .map((folder) => path.join(projects, folder, `${path.basename(conversationId)}.jsonl`))
    .find((file) => fs.existsSync(file) && exists(file));
}

function findBranchStart({promptedAt, sessionSince, startedAt}: StatusFile, isOpenElsewhere: boolean) {
  const openedAtMs = latest(sessionSince, startedAt);
  if (promptedAt !== undefined && promptedAt > latest(sessionSince))
    return {atMs: promptedAt, isPrompt: true};
  // A missing `promptedAt` is no proof that the prompts are another process's, since a version may leave it out.
  return isOpenElsewhere ? {atMs: openedAtMs, isPrompt: false} : undefined;
}

/** Claude Code writes nothing for a rewind, nor for Esc before the first token, until the next prompt. */
function listUnwrittenNotes(
  {id}: ConversationTarget,
  {status, statusUpdatedAt = 0}: StatusFile,
  last: {item: ConversationItem | undefined; atMs: number},
  context: ReadContext,
): ConversationItem[] {
  if (!last.item || status !== 'idle') return [];
  if (latest(rewinds.read(id, context.reader)?.atMs) > last.atMs)
    return [createNote('If you rewound, the turns that you removed stay here until your next prompt')];
  const isUnanswered =
    last.item.kind === 'prompt' && !last.item.text.startsWith('!') && statusUpdatedAt > last.atMs;
  return isUnanswered && hasPassed(statusUpdatedAt + HOOK_DELAY_MS, context)
    ? [createNote(NOTES.interrupted)]
    : [];
}
