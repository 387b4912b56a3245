import fs from 'node:fs';
import * as z from 'zod/mini';
import {keyOf} from '../core/usage/step.ts';
import {defineRecords} from '../store/records.ts';
import {listDays} from './day-files.ts';

/** A scan rewrites only the shards whose transcripts grew. */
const SHARDS = 16;
const SEAL_BYTES = 256;
const DAYS = 'days';

/** How far one transcript has been counted. */
export interface Cursor {
  size: number;
  changedAtMs: number;
  offset: number;
  /** Of the bytes before the offset, which tells a transcript that grew from one that was rewritten. */
  seal: number;
  /** The time of its earliest step. */
  firstAtMs: number | null;
  state: unknown;
}

type Shard = Record<string, Cursor>;

const isCursor = (cursor: Partial<Cursor> | null) => Number.isInteger(cursor?.offset);
const isShard = (shard: unknown) => shard instanceof Object && Object.values(shard).every(isCursor);

const shardFiles = defineRecords('usage/cursors', z.custom<Shard>(isShard));
/** The ledger's days when the cursors were saved. */
const knownDays = defineRecords('usage/cursors', z.array(z.number()));

/** The cursor of each transcript. They only save work: without them, all is read again and nothing counts twice. */
export class Cursors {
  readonly #shards: Shard[];
  readonly #changed = new Set<number>();
  #days = knownDays.read(DAYS);

  constructor() {
    const days = new Set(listDays());
    const isLedgerWhole = this.#days?.every((day) => days.has(day));
    this.#shards = Array.from({length: SHARDS}, (_, index) => {
      if (!isLedgerWhole) this.#changed.add(index);
      return (isLedgerWhole && shardFiles.read(String(index))) || {};
    });
  }

  /** Every cursor, by its transcript's path. */
  all(): Map<string, Cursor> {
    return new Map(this.#shards.flatMap((shard) => Object.entries(shard)));
  }

  /** Sets a transcript's cursor, or forgets it. */
  set(file: string, cursor: Cursor | undefined): void {
    const index = keyOf(file) % SHARDS;
    const shard = this.#shards[index] ?? {};
    if (cursor) shard[file] = cursor;
    else delete shard[file];
    this.#changed.add(index);
  }

  /** Call it only once the ledger holds all that the cursors have passed. */
  save(): void {
    for (const index of this.#changed) shardFiles.write(String(index), this.#shards[index] ?? {});
    this.#changed.clear();
    const days = listDays();
    if (days.join() !== this.#days?.join()) knownDays.write(DAYS, days);
    this.#days = days;
  }
}

/** The seal of a file at that offset. */
export function sealOf(file: string, offset: number): number {
  const bytes = Buffer.alloc(Math.min(offset, SEAL_BYTES));
  const fd = fs.openSync(file, 'r');
  try {
    fs.readSync(fd, bytes, 0, bytes.length, offset - bytes.length);
    return keyOf(bytes.toString('latin1'));
  } finally {
    fs.closeSync(fd);
  }
}
