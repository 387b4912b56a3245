import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {SIZE_LIMITS} from '../../../core/size-limits.ts';
import {cleanLine} from '../../../core/text.ts';
import {readTail, type Tail, type TailFold} from '../../../system/tail.ts';
import type {Reader} from '../../../store/reader.ts';
import type {AgentSession} from '../../../core/session.ts';

/** By id of a recent thread: the title that Codex generated or that `/rename` gave. */
type Titles = Map<string, Pick<AgentSession, 'title' | 'name'>>;

const titleSchema = z.lazy(() => z.object({id: z.string(), thread_name: z.string()}));

const titleFold: TailFold<Titles> = {
  start: () => new Map(),
  step(titles, bytes) {
    const line = parseJson(bytes.toString(), titleSchema);
    if (!line) return titles;
    const title = cleanLine(line.thread_name) || null;
    const known = titles.get(line.id);
    // Codex does not say who chose a title. It generates only the first, so one that replaces it is the user's.
    return known?.title === title ? titles : titles.set(line.id, {title, name: known ? title : null});
  },
  isEnough: (titles) => titles.size >= SIZE_LIMITS.sessions,
};

const loadTitles = (file: string, previous: Tail<Titles> | undefined) => readTail(file, previous, titleFold);

export function readTitles(configDir: string, reader: Reader): Titles | undefined {
  return reader.read(path.join(configDir, 'session_index.jsonl'), loadTitles)?.state;
}
