import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {SIZE_LIMITS} from '../../../core/size-limits.ts';
import {cleanLine} from '../../../core/text.ts';
import type {Reader} from '../../../store/reader.ts';
import {readTail, type Tail, type TailFold} from '../../../system/tail.ts';

type Titles = Map<string, string>;

const lineSchema = z.lazy(() => z.object({id: z.string(), thread_name: z.string()}));

const fold: TailFold<Titles> = {
  start: () => new Map(),
  step(titles, bytes) {
    const line = parseJson(bytes.toString(), lineSchema);
    return line ? titles.set(line.id, cleanLine(line.thread_name)) : titles;
  },
  isEnough: (titles) => titles.size >= SIZE_LIMITS.sessions,
};

const load = (file: string, previous: Tail<Titles> | undefined) => readTail(file, previous, fold);

/** By thread: the name that Codex generated or that `/rename` gave, for a home's recent threads. */
export function readTitles(home: string, reader: Reader): Titles | undefined {
  return reader.read(path.join(home, 'session_index.jsonl'), load)?.state;
}
