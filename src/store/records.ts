import fs from 'node:fs';
import path from 'node:path';
import querystring from 'node:querystring';
import type * as z from 'zod/mini';
import {bestEffort} from '../core/errors.ts';
import {isObject} from '../core/json.ts';
import {createExclusive, readText, removeFile} from '../system/files.ts';
import {statePath} from './paths.ts';
import {directReader, type Reader} from './reader.ts';
import {withRecovery} from './recovery.ts';
import {REMOVED, saveRecord, unsavedRecords} from './unsaved.ts';

function readStoredText(file: string): string | undefined {
  // Asking first is far cheaper than the error for a missing file.
  return (
    unsavedRecords.get(file) ?? (fs.existsSync(file) ? withRecovery(file, () => readText(file)) : undefined)
  );
}

/** A file's `{version, value}`, or `{}` when the file is missing or damaged. */
function readEnvelope(file: string, text = readStoredText(file)): Record<string, unknown> {
  const stored: unknown = text && bestEffort(() => JSON.parse(text));
  return isObject(stored) ? stored : {};
}

const joinKey = (base: string, key: string) => `${base}${path.sep}${encodeURIComponent(key)}.json`;

/** By a folder's listing, which a live reader keeps until a name in it changes. */
const filesByListing = new WeakMap<string[], Map<string, string>>();

/** The file of each record in a folder, by its key. */
function listRecords(base: string, reader: Reader): Map<string, string> {
  const listed = reader.list(base);
  const unsaved = [...unsavedRecords.keys()].filter((file) => path.dirname(file) === base);
  const names = unsaved.length > 0 ? [...listed, ...unsaved.map((file) => path.basename(file))] : listed;
  const files =
    filesByListing.get(names) ??
    new Map(
      names
        .filter((name) => name.endsWith('.json') && unsavedRecords.get(base + path.sep + name) !== REMOVED)
        .map((name) => querystring.unescape(name.slice(0, -'.json'.length)))
        .map((key) => [key, joinKey(base, key)]),
    );
  filesByListing.set(names, files);
  return files;
}

export type Records<T> = ReturnType<typeof defineRecords<T>>;

/**
 * A folder of small JSON files in the state folder, one for each key, each with the version of its format.
 * A damaged file reads as missing. A file of a newer version also does, and is never replaced or removed.
 */
export function defineRecords<T>(folder: string, schema: z.ZodMiniType<T>, version = 1) {
  const fileOf = (key: string) => joinKey(statePath(folder), key);
  const encode = (value: T) => JSON.stringify({version, value});

  function isNewer(key: string, text = readStoredText(fileOf(key)) ?? ''): boolean {
    // Parsing a large file would cost more than writing it.
    if (text.startsWith(`{"version":${version},`)) return false;
    return Number(readEnvelope(fileOf(key), text).version) > version;
  }

  function load(file: string): T | undefined {
    const stored = readEnvelope(file);
    return stored.version === version ? schema.safeParse(stored.value).data : undefined;
  }

  const read = (key: string, reader: Reader = directReader) => reader.read(fileOf(key), load);

  const keys = (reader: Reader = directReader) => [...listRecords(statePath(folder), reader).keys()];

  function write(key: string, value: T): void {
    if (!isNewer(key)) saveRecord(fileOf(key), encode(value));
  }

  return {
    fileOf,
    read,
    keys,
    /**
     * An object as it was stored, unchecked. For hooks and status bars, which cannot afford to build the schema: wrap
     * the schema in `z.lazy`.
     */
    peek(key: string): Partial<T> | undefined {
      const stored = readEnvelope(fileOf(key));
      return stored.version === version && isObject(stored.value) ? (stored.value as Partial<T>) : undefined;
    },
    readAll(reader: Reader = directReader): Map<string, T> {
      const all = new Map<string, T>();
      for (const [key, file] of listRecords(statePath(folder), reader)) {
        const value = reader.read(file, load);
        if (value !== undefined) all.set(key, value);
      }
      return all;
    },
    write,
    /** Every write wakes the processes that watch the file, so use this for a value that is mostly the same. */
    writeIfChanged(key: string, value: T): void {
      const [text, stored] = [encode(value), readStoredText(fileOf(key)) ?? ''];
      if (text !== stored && !isNewer(key, stored)) saveRecord(fileOf(key), text);
    },
    /** Writes unless the key exists. Of several processes that try at once, exactly one gets true. */
    createExclusive: (key: string, value: T): boolean =>
      withRecovery(fileOf(key), () => createExclusive(fileOf(key), encode(value))),
    /** Removes a file that does not fit the schema. Throws when it cannot be read, since it may be sound. */
    removeIfDamaged(key: string): void {
      // A file that does not exist now may be written a moment later, and must not be removed then.
      if (fs.existsSync(fileOf(key)) && load(fileOf(key)) === undefined && !isNewer(key))
        removeFile(fileOf(key));
    },
    remove(key: string): void {
      if (!isNewer(key)) saveRecord(fileOf(key), REMOVED);
    },
  };
}

/** A record of which there is only one. It is stored like those of `defineRecords`, under `key`. */
export function defineRecord<T>(folder: string, schema: z.ZodMiniType<T>, key = 'current') {
  const records = defineRecords(folder, schema);
  return {
    file: () => records.fileOf(key),
    read: (reader?: Reader) => records.read(key, reader),
    peek: () => records.peek(key),
    write: (value: T) => records.write(key, value),
    writeIfChanged: (value: T) => records.writeIfChanged(key, value),
    remove: () => records.remove(key),
  };
}
