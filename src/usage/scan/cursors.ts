import fs from 'node:fs';
import * as z from 'zod/mini';
import {hashCallId} from '../model/api-call.ts';
import {defineRecord, defineRecords} from '../../store/records.ts';
import {readDaySizes} from '../ledger/day-files.ts';
import {isSameJson} from '../../core/json.ts';

/** A scan rewrites only the shards whose transcripts grew. */
const SHARDS = 16;
const CHECKSUM_BYTES = 256;

/** How far one transcript has been counted. */
export interface Cursor {
  size: number;
  changedAtMs: number;
  offset: number;
  /** A checksum of the bytes before `offset`, which reveals a rewritten transcript. The field is stored under this name. */
  seal: number;
  /** The time of its earliest call. */
  firstAtMs: number | null;
  state: unknown;
}

type Shard = Record<string, Cursor>;

const isCursor = (cursor: Partial<Cursor> | null) => Number.isInteger(cursor?.offset);
const isShard = (shard: unknown) => shard instanceof Object && Object.values(shard).every(isCursor);

const shardFiles = defineRecords('usage/cursors', z.custom<Shard>(isShard));
/** The sizes of the ledger's days when the cursors were saved. */
const knownSizes = defineRecord('usage/cursors', z.record(z.string(), z.number()), 'sizes');

type Sizes = Record<string, number>;

/** A day that is gone or smaller was damaged, or restored from a backup, so the cursors are ahead of it. */
const hasShrunk = (before: Sizes, now: Sizes) =>
  Object.entries(before).some(([date, size]) => (now[date] ?? 0) < size);

/**
 * Every transcript's cursor. Cursors only save time: if they are lost, transcripts are read again and no call
 * counts twice.
 */
export class Cursors {
  readonly #shards: Shard[];
  readonly #changed = new Set<number>();
  #sizes: Sizes | undefined;

  constructor() {
    const sizes = knownSizes.read();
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

  /** Commit the ledger first, or a crash would lose the calls that the cursors have passed. */
  save(): void {
    for (const index of this.#changed) shardFiles.write(String(index), this.#shards[index] ?? {});
    this.#changed.clear();
    const sizes = readDaySizes();
    // If a day shrank during this scan, keep the old sizes, so that the next scan notices and reads everything again.
    if (isSameJson(sizes, this.#sizes) || hasShrunk(this.#sizes ?? {}, sizes)) return;
    knownSizes.write(sizes);
    this.#sizes = sizes;
  }
}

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
