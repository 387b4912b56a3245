import fs from 'node:fs';
import * as z from 'zod/mini';
import {hashCallId} from '../model/api-call.ts';
import {defineRecord, defineRecords} from '../../store/records.ts';
import {readDaySizes} from '../ledger/day-files.ts';
import {isSameJson} from '../../core/json.ts';

/** A scan reads and rewrites only the shards whose transcripts changed. */
const SHARDS = 16;
const CHECKSUM_BYTES = 256;

/** A transcript as the file system describes it. */
export interface FileVersion {
  file: string;
  size: number;
  changedAtMs: number;
  /** Undefined in a cursor that release 0.1.0 stored. */
  inode?: number;
}

/** How far one transcript has been counted. */
export interface Cursor extends Omit<FileVersion, 'file'> {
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
/** For each shard: the sum of its cursors' `hashVersion`, and the earliest call in its live transcripts. */
const shardIndex = defineRecord(
  'usage/cursors',
  z.array(z.nullable(z.object({checksum: z.number(), firstLiveAtMs: z.number()}))),
  'index',
);

type Sizes = Record<string, number>;

/** A day that is gone or smaller was damaged, or restored from a backup, so the cursors are ahead of it. */
const hasShrunk = (before: Sizes, now: Sizes) =>
  Object.entries(before).some(([date, size]) => (now[date] ?? 0) < size);

/**
 * Every transcript's cursor. Cursors only save time: if they are lost, transcripts are read again and no call
 * counts twice.
 */
export class Cursors {
  /** Only the shards that this scan has needed. */
  readonly #shards = new Map<number, Shard>();
  readonly #changed = new Set<number>();
  readonly #index: NonNullable<ReturnType<typeof shardIndex.read>> = [];
  readonly #oldestLiveMs: number;
  #sizes: Sizes | undefined;

  /** A transcript is live if it has changed since `oldestLiveMs`. */
  constructor(oldestLiveMs: number) {
    this.#oldestLiveMs = oldestLiveMs;
    const sizes = knownSizes.read();
    if (sizes && !hasShrunk(sizes, readDaySizes())) {
      this.#sizes = sizes;
      this.#index = shardIndex.read() ?? [];
      return;
    }
    for (let index = 0; index < SHARDS; index++) {
      this.#shards.set(index, {});
      this.#changed.add(index);
    }
  }

  /** The transcripts that are new or differ from their cursors. It also forgets the cursors of those that are gone. */
  findChanged<T extends FileVersion>(transcripts: T[]): T[] {
    const groups = Array.from({length: SHARDS}, () => ({own: [] as T[], checksum: 0}));
    for (const transcript of transcripts) {
      const pathHash = hashCallId(transcript.file);
      const group = groups[pathHash % SHARDS];
      if (!group) continue;
      group.own.push(transcript);
      group.checksum = addHashes(group.checksum, this.#hashVersion(pathHash, transcript));
    }
    return groups.flatMap(({own, checksum}, index) => {
      if (this.#index[index]?.checksum === checksum) return [];
      const shard = this.#load(index);
      const present = new Set(own.map(({file}) => file));
      for (const file of Object.keys(shard)) if (!present.has(file)) this.set(file, undefined);
      return own.filter(({file, size, changedAtMs, inode}) => {
        const cursor = shard[file];
        return cursor?.size !== size || cursor.changedAtMs !== changedAtMs || cursor.inode !== inode;
      });
    });
  }

  get(file: string): Cursor | undefined {
    return this.#load(hashCallId(file) % SHARDS)[file];
  }

  /** Sets a transcript's cursor, or forgets it. */
  set(file: string, cursor: Cursor | undefined): void {
    const index = hashCallId(file) % SHARDS;
    const shard = this.#load(index);
    if (cursor) shard[file] = cursor;
    else delete shard[file];
    this.#changed.add(index);
  }

  /** The time of the earliest call in a live transcript, as of the last `save`, or `oldestLiveMs` if that is earlier. */
  findLiveSince(): number {
    return Math.min(this.#oldestLiveMs, ...this.#index.map((entry) => entry?.firstLiveAtMs ?? Infinity));
  }

  /** Commit the ledger first, or a crash would lose the calls that the cursors have passed. */
  save(): void {
    for (const [index, shard] of this.#shards) {
      if (this.#changed.delete(index)) shardFiles.write(String(index), shard);
      this.#index[index] = this.#summarize(shard);
    }
    if (this.#shards.size > 0) shardIndex.writeIfChanged(this.#index);
    const sizes = readDaySizes();
    // If a day shrank during this scan, keep the old sizes, so that the next scan notices and reads everything again.
    if (isSameJson(sizes, this.#sizes) || hasShrunk(this.#sizes ?? {}, sizes)) return;
    knownSizes.write(sizes);
    this.#sizes = sizes;
  }

  #load(index: number): Shard {
    const shard = this.#shards.get(index) ?? shardFiles.read(String(index)) ?? {};
    this.#shards.set(index, shard);
    return shard;
  }

  #summarize(shard: Shard): {checksum: number; firstLiveAtMs: number} {
    let [checksum, firstLiveAtMs] = [0, Number.MAX_SAFE_INTEGER];
    for (const [file, cursor] of Object.entries(shard)) {
      checksum = addHashes(checksum, this.#hashVersion(hashCallId(file), cursor));
      if (cursor.changedAtMs > this.#oldestLiveMs)
        firstLiveAtMs = Math.min(firstLiveAtMs, cursor.firstAtMs ?? Infinity);
    }
    return {checksum, firstLiveAtMs};
  }

  /** The hash also changes when the transcript stops being live, so that `firstLiveAtMs` is worked out again. */
  #hashVersion(pathHash: number, {size, changedAtMs, inode = 0}: Omit<FileVersion, 'file'>): number {
    versionNumbers[0] = pathHash;
    versionNumbers[1] = size;
    versionNumbers[2] = changedAtMs;
    versionNumbers[3] = inode;
    versionNumbers[4] = Number(changedAtMs > this.#oldestLiveMs);
    return hashCallId(Reflect.apply(String.fromCharCode, undefined, versionCodes) as string);
  }
}

/** Two views of the same bytes. Printing the numbers as text would cost more than hashing them. */
const versionNumbers = new Float64Array(5);
const versionCodes = new Uint16Array(versionNumbers.buffer);

/** The result does not depend on the order of the hashes, and stays an exact integer. */
const addHashes = (sum: number, hash: number) => (sum + Math.floor(hash / 2)) % 2 ** 52;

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
