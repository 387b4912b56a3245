import fs from 'node:fs';
import path from 'node:path';
import {escape, unescape} from 'node:querystring';
import * as z from 'zod/mini';
import {parseJson} from '../core/json.ts';
import {publishFile, readText, removeFile, replaceFile} from '../system/files.ts';
import {statePath} from './paths.ts';
import {directReader, type Reader} from './reader.ts';

const versioned = z.looseObject({version: z.number(), value: z.unknown()});

export type Records<T> = ReturnType<typeof defineRecords<T>>;

/**
 * A folder of small JSON files in the state folder, one for each key, each with the version of its format.
 * A damaged file reads as missing. A file of a newer version also does, and is never replaced or removed.
 */
export function defineRecords<T>(folder: string, schema: z.ZodMiniType<T>, version = 1) {
  const fileIn = (base: string, key: string) => `${base}${path.sep}${escape(key)}.json`;
  const fileOf = (key: string) => fileIn(statePath(folder), key);
  const encode = (value: T) => JSON.stringify({version, value});
  const open = (file: string) =>
    fs.existsSync(file) ? parseJson(readText(file) ?? '', versioned) : undefined;
  const isNewer = (key: string) => (open(fileOf(key))?.version ?? 0) > version;

  function load(file: string): T | undefined {
    const stored = open(file);
    return stored?.version === version ? schema.safeParse(stored.value).data : undefined;
  }

  const read = (key: string, reader: Reader = directReader) => reader.read(fileOf(key), load);

  function keys(reader: Reader = directReader): string[] {
    return reader
      .list(statePath(folder))
      .filter((name) => name.endsWith('.json'))
      .map((name) => unescape(name.slice(0, -'.json'.length)));
  }

  return {
    fileOf,
    read,
    keys,
    readAll(reader: Reader = directReader): Map<string, T> {
      const all = new Map<string, T>();
      const base = statePath(folder);
      for (const key of keys(reader)) {
        const value = reader.read(fileIn(base, key), load);
        if (value !== undefined) all.set(key, value);
      }
      return all;
    },
    write(key: string, value: T): void {
      if (!isNewer(key)) replaceFile(fileOf(key), encode(value));
    },
    /** Writes unless the key exists; of several who try at once, exactly one gets true. */
    publish: (key: string, value: T): boolean => publishFile(fileOf(key), encode(value)),
    remove(key: string): void {
      if (!isNewer(key)) removeFile(fileOf(key));
    },
  };
}
