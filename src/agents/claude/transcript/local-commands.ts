import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {defineRecords} from '../../../store/records.ts';
import {readTail, type Tail, type TailFold} from '../../../system/tail.ts';
import type {Reader} from '../../../store/reader.ts';
import {latest, PAIRING_MS, deriveTurn} from '../state/turn.ts';
import type {SessionInputs} from '../state/inputs.ts';

/** By session: when it was last rewound. The status file shows a rewind only until the status next changes. */
export const rewinds = defineRecords(
  'live/rewinds',
  z.lazy(() => z.object({atMs: z.number()})),
);

/** A slash command that was typed. Nothing else of Claude Code's prompt history is kept. */
interface SlashCommand {
  sessionId: string;
  atMs: number;
  isRewind: boolean;
}

const COMMANDS_KEPT = 50;
/** A command and the change of status that it causes are stamped within this of each other. */
const SAME_KEYPRESS_MS = 1000;

const entrySchema = z.lazy(() =>
  z.object({display: z.string(), timestamp: z.number(), sessionId: z.string()}),
);

const fold: TailFold<SlashCommand[]> = {
  start: () => [],
  step(commands, line) {
    const entry = line.includes('"display":"/') ? parseJson(line.toString(), entrySchema) : undefined;
    // A compaction is work, and must not read as the last turn's result.
    if (!entry || entry.display.startsWith('/compact')) return commands;
    const isRewind = /^\/(?:rewind|checkpoint|undo)(?:\s|$)/.test(entry.display);
    const command = {sessionId: entry.sessionId, atMs: entry.timestamp, isRewind};
    return [...commands.slice(1 - COMMANDS_KEPT), command];
  },
  isEnough: () => true,
};

const loadHistory = (file: string, previous: Tail<SlashCommand[]> | undefined) =>
  readTail(file, previous, fold);

/**
 * Adds what the user did at the prompt after the last turn ended. A command such as `/context` turns the status `busy`
 * as a turn does, and a rewind writes nothing until the next prompt, so only `history.jsonl` tells of either.
 */
export function addLocalCommands(inputs: SessionInputs, reader: Reader) {
  const {id, configDir, file, status} = inputs;
  const endedAtMs = deriveTurn(inputs).ending?.atMs;
  if (!status || endedAtMs === undefined || status.atMs < endedAtMs + PAIRING_MS)
    return {inputs, cleanups: []};

  const history = reader.read(path.join(configDir, 'history.jsonl'), loadHistory)?.state ?? [];
  const commands = history.filter(({sessionId, atMs}) => sessionId === file?.sessionId && atMs > endedAtMs);
  const wasTypedAt = (atMs: number) =>
    commands.some((command) => Math.abs(command.atMs - atMs) < SAME_KEYPRESS_MS);

  const typed = commands.findLast(({isRewind, atMs}) => isRewind && atMs < status.atMs + SAME_KEYPRESS_MS);
  // Esc twice opens the same menu, and shows only as a dialog that no command opened.
  const openedAtMs = status.previous?.waitingFor === 'dialog open' ? latest(status.previous.atMs) : 0;
  const usedKeys =
    status.phase === 'idle' && openedAtMs > endedAtMs + SAME_KEYPRESS_MS && !wasTypedAt(openedAtMs);

  const storedAtMs = latest(rewinds.read(id, reader)?.atMs);
  const rewoundAtMs = latest(storedAtMs, typed?.atMs, usedKeys ? openedAtMs : 0);
  return {
    inputs: {...inputs, runsLocalCommand: wasTypedAt(status.atMs), rewoundAtMs},
    cleanups: rewoundAtMs > storedAtMs ? [() => rewinds.write(id, {atMs: rewoundAtMs})] : [],
  };
}
