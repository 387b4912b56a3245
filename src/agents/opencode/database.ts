// Reads OpenCode's SQLite database. The plugin can always do that, and our own processes can from Node 22.13.
import os from 'node:os';
import path from 'node:path';
import {bestEffort} from '../../core/errors.ts';
import {listFolder} from '../../system/files.ts';

type Parameter = string | number;

interface Database {
  prepare(sql: string): {all(...parameters: Parameter[]): unknown[]; finalize?(): void};
  close(): void;
}

type DatabaseClass = new (file: string, options: object) => Database;

export type Query = <Row>(sql: string, ...parameters: Parameter[]) => Row[];

/** Both versions can use one file, each with its own tables. Other tables in it hold credentials. */
export const TABLES = {
  1: {sessions: 'session', messages: 'message'},
  2: {sessions: 'session_v2', messages: 'session_message'},
};

const PAUSE_MS = 5;

function loadSqlite(): DatabaseClass | undefined {
  const load = (name: string) => process.getBuiltinModule(name) as Record<string, DatabaseClass> | undefined;
  if (process.versions.bun) return load('bun:sqlite')?.Database;
  // Node 22 would print over the board that the module is experimental.
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => {};
  try {
    return load('node:sqlite')?.DatabaseSync;
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** A build from another release channel has the channel in its file's name. */
function listFiles({XDG_DATA_HOME, OPENCODE_DB}: NodeJS.ProcessEnv): string[] {
  const folder = path.join(XDG_DATA_HOME || path.join(os.homedir(), '.local/share'), 'opencode');
  const names = OPENCODE_DB
    ? [OPENCODE_DB]
    : listFolder(folder).filter((name) => /^opencode.*\.db$/.test(name));
  return names.map((name) => path.resolve(folder, name));
}

type Read<T> = (query: Query, majorVersion: 1 | 2) => T[];

function readFile<T>(Sqlite: DatabaseClass, file: string, read: Read<T>): T[] {
  // Bun and Node spell the option differently.
  const database = new Sqlite(file, process.versions.bun ? {readonly: true} : {readOnly: true});
  function query<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    const statement = database.prepare(sql);
    try {
      return statement.all(...parameters) as Row[];
    } finally {
      // Bun keeps the file open while a statement exists.
      statement.finalize?.();
    }
  }
  const hasTable = (name: string) => query('SELECT 1 FROM sqlite_master WHERE name = ?', name).length > 0;
  try {
    return ([1, 2] as const)
      .filter((version) => hasTable(TABLES[version].sessions))
      .flatMap((version) => read(query, version));
  } finally {
    database.close();
  }
}

/**
 * Joins what `read` finds in the tables of each version that has used the database. It finds nothing without SQLite, or
 * in a file that is damaged or locked.
 */
export function readDatabase<T>(read: Read<T>): T[] {
  const Sqlite = loadSqlite();
  if (!Sqlite) return [];
  return listFiles(process.env).flatMap((file) => bestEffort(() => readFile(Sqlite, file, read)) ?? []);
}

/** In the plugin, a query blocks OpenCode's screen. This lets OpenCode draw and take keys before the next query. */
export function pauseBetweenQueries(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, PAUSE_MS).unref());
}
