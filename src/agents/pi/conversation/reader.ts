import type {Conversation, ConversationItem} from '../../../core/conversation.ts';
import {bestEffort} from '../../../core/errors.ts';
import {pickTexts} from '../../../core/json.ts';
import {loadModifiedAt, type Reader} from '../../../store/reader.ts';
import {BackwardLines} from '../../../system/backward-lines.ts';
import type {CreateConversationReader} from '../../agent.ts';
import {TurnCollector} from '../../shared/conversation.ts';
import {defineProcessRecords} from '../../shared/plugin/report.ts';
import {info} from '../info.ts';
import {indexTranscripts, listTranscriptFolders, readPart} from '../transcripts.ts';
import {type Entry, parseEntry} from './entry.ts';

const MAX_HEADER_BYTES = 16 * 1024;

export const createConversationReader: CreateConversationReader = (
  {configDir, conversationId},
  turnCount,
) => {
  let file: string | undefined;
  let lines: BackwardLines<Entry> | undefined;

  /** Only the plugin knows the file of a session that has had no prompt yet, or that is kept in another place. */
  const findFile = (reader: Reader) =>
    [...defineProcessRecords(info.id).readAll(reader).values()]
      .flatMap(({reports}) => reports)
      .find((report) => report.conversationId === conversationId)?.transcript ??
    indexTranscripts(listTranscriptFolders(configDir)).get(conversationId);

  return ({reader}) => {
    file ??= findFile(reader);
    // This read makes the reader watch the file.
    if (!file || reader.read(file, loadModifiedAt) === undefined) return {items: [], hasEarlier: false};
    if (!lines) {
      const cwd = readCwd(file);
      lines = new BackwardLines(file, (bytes) => parseEntry(bytes, cwd));
    }
    return collectTurns(lines, turnCount);
  };
};

function readCwd(file: string): string {
  const [line = ''] = readPart(file, 0, MAX_HEADER_BYTES).split('\n');
  const header: unknown = bestEffort(() => JSON.parse(line));
  return pickTexts(header, ['cwd']).cwd ?? '';
}

function collectTurns(lines: BackwardLines<Entry>, turnCount: number): Conversation {
  const collector = new TurnCollector(turnCount);
  const results = new Map<string, NonNullable<Entry['result']>>();
  let wantedId: string | null | undefined;
  let hasLaterItems = false;
  let bytesRead = 0;

  function toItems({items, calls = [], result}: Entry): ConversationItem[] {
    if (result) results.set(result.callId, result);
    const tools = calls.map(({callId, item}): ConversationItem => {
      const found = results.get(callId);
      if (found?.isError === false)
        return {
          ...item,
          status: 'done',
          changes: item.changes.map((change) => ({...change, ...found.lines})),
        };
      return {...item, status: found || hasLaterItems ? 'failed' : 'started', changes: []};
    });
    hasLaterItems ||= items.length > 0;
    return [...items, ...tools];
  }

  for (const {entry, bytes} of lines.read()) {
    // Any other line belongs to a branch that the user has left.
    const isOnPath = entry && (wantedId === undefined || entry.id === wantedId);
    if (isOnPath) wantedId = entry.parentId;
    // A damaged line may be the one that is wanted, and the path must not end there.
    else if (!entry) wantedId = undefined;
    if (!collector.add(isOnPath ? toItems(entry) : [], bytesRead) || wantedId === null) break;
    bytesRead += bytes;
  }
  lines.forgetUnused();
  return collector.toConversation();
}
