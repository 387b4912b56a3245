import fs from 'node:fs';
import * as z from 'zod/mini';
import {hashCallId} from '../model/api-call.ts';
import {defineRecords} from '../../store/records.ts';
import {readDaySizes} from '../ledger/day-files.ts';

/** A scan rewrites only the shards whose transcripts grew. */
const SHARDS = 16;
const CHECKSUM_BYTES = 256;
const SIZES = 'sizes';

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
/** The sizes of the ledger's days when the cursors were saved. */
const knownSizes = defineRecords('usage/cursors', z.record(z.string(), z.number()));

type Sizes = Record<string, number>;

/** A day that is gone or smaller was damaged, or restored from a backup, so the cursors are ahead of it. */
const hasShrunk = (before: Sizes, now: Sizes) =>
  Object.entries(before).some(([date, size]) => (now[date] ?? 0) < size);

/** The cursor of each transcript. They only save work: without them, all is read again and nothing counts twice. */
export class Cursors {
  readonly #shards: Shard[];
  readonly #changed = new Set<number>();
  #sizes: Sizes | undefined;

  constructor() {
    const sizes = knownSizes.read(SIZES);
    const isLedgerIntact = sizes && !hasShrunk(sizes, readDaySizes());
    if (isLedgerIntact) this.#sizes = sizes;
    this.#shards = Array.from({length: SHARDS}, (_, index) => {
      if (!isLedgerIntact) this.#changed.add(index);
      return (isLedgerIntact && shardFiles.read(String(index))) || {};
    });
  }

  /** Every cursor, by its transcript's path. */
  all(): Map<string, Cursor> {
    return new Map(this.#shards.flatMap((shard) => Object.entries(shard)));
  }

  /** Sets a transcript's cursor, or forgets it. */
  set(file: string, cursor: Cursor | undefined): void {
    const index = hashCallId(file) % SHARDS;
    const shard = this.#shards[index] ?? {};
    if (cursor) shard[file] = cursor;
    else delete shard[file];
    this.#changed.add(index);
  }

  /** Call it only once the ledger holds all that the cursors have passed. */
  save(): void {
    for (const index of this.#changed) shardFiles.write(String(index), this.#shards[index] ?? {});
    this.#changed.clear();
    const sizes = readDaySizes();
    // Damage that came to light during this scan is left for the next one to notice.
    if (JSON.stringify(sizes) === JSON.stringify(this.#sizes) || hasShrunk(this.#sizes ?? {}, sizes)) return;
    knownSizes.write(SIZES, sizes);
    this.#sizes = sizes;
  }
}

/** The seal of a file at that offset. */
export function checksumBefore(file: string, offset: number): number {
  const bytes = Buffer.alloc(Math.min(offset, CHECKSUM_BYTES));
  const fd = fs.openSync(file, 'r');
  try {
    fs.readSync(fd, bytes, 0, bytes.length, offset - bytes.length);
    return hashCallId(bytes.toString('latin1'));
  } finally {
    fs.closeSync(fd);
  }
}
