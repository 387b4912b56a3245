import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {UserError} from '../../core/errors.ts';
import {parseJson} from '../../core/json.ts';
import {DAY_MS} from '../../core/time.ts';
import type {CallOrigin, ApiCall} from '../model/api-call.ts';
import {parseObject} from '../parser.ts';
import {statePath} from '../../store/paths.ts';
import {defineRecords} from '../../store/records.ts';
import {listFolder, readText} from '../../system/files.ts';

const FOLDER = 'usage/days';
const VERSION = 1;
const CALL_BYTES = 36;
/** A call starts with its key. */
export const KEY_BYTES = 8;
const CALL_CHARACTERS = 48;
const COST_BYTES = 6;
const COST_CHARACTERS = 8;
const COST_UNITS_PER_USD = 1e9;
const DAMAGED = '.damaged';

/**
 * The calls of one origin, as they are stored. `steps` holds them in Base64, 36 bytes each, so appending text
 * appends calls.
 */
export interface PackedGroup extends CallOrigin, PackedCalls {}

interface PackedCalls {
  steps: string;
  /**
   * The cost that the agent reported for each call, in billionths of a dollar: Base64, 6 bytes each. Zero means that
   * it reported none, and so does a text that is missing or ends early.
   */
  costs?: string;
}

const STRING_FIELDS = ['agent', 'home', 'session', 'cwd', 'model', 'steps'] as const;

function isPackedGroup(group: unknown): group is PackedGroup {
  const given = group as PackedGroup | null;
  // After an incomplete call, every appended call would be read at the wrong offset.
  return (
    STRING_FIELDS.every((key) => typeof given?.[key] === 'string') &&
    typeof (given?.costs ?? '') === 'string' &&
    Number(given?.steps.length) % CALL_CHARACTERS === 0
  );
}

/** By UTC date. Each is replaced whole, so a scan that is killed leaves every one intact. */
const dayFiles = defineRecords(FOLDER, z.array(z.custom<PackedGroup>(isPackedGroup)), VERSION);

const formatUtcDay = (day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10);

/** The UTC days, counted from 1970, that have a file; the oldest first. */
export function listDays(): number[] {
  const days = dayFiles.keys().map((date) => Date.parse(date) / DAY_MS);
  return days.filter(Number.isInteger).sort((a, b) => a - b);
}

/** The size of each day's file. A day only ever grows. */
export function readDaySizes(): Record<string, number> {
  return Object.fromEntries(dayFiles.keys().map((date) => [date, fs.statSync(dayFiles.fileOf(date)).size]));
}

/** A text that changes when the day's file does. */
export function describeDayFile(day: number): string {
  const stats = fs.statSync(dayFiles.fileOf(formatUtcDay(day)), {throwIfNoEntry: false});
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

export function readDay(day: number): PackedGroup[] {
  return dayFiles.read(formatUtcDay(day)) ?? salvage(day);
}

/** Keeps a copy of a damaged file, and rewrites the file with the groups that are intact. */
function salvage(day: number): PackedGroup[] {
  const file = dayFiles.fileOf(formatUtcDay(day));
  const text = readText(file);
  if (text === undefined) return [];
  if ((parseJson(text, z.object({version: z.number()}))?.version ?? 0) > VERSION)
    throw new UserError(`${file} was written by a newer bellboard. Upgrade to read and extend this history.`);
  const groups = text
    .split(/(?=\{"agent":)/)
    .map((part) => parseObject(part.slice(0, part.lastIndexOf('"}') + 2)))
    .filter(isPackedGroup);
  fs.copyFileSync(file, `${file}.${Date.now()}${DAMAGED}`);
  writeDay(day, groups);
  return groups;
}

/** A sentence for each day that was found damaged. */
export function describeDamage(): string[] {
  const folder = statePath(FOLDER);
  return listFolder(folder)
    .filter((name) => name.endsWith(DAMAGED))
    .map(
      (name) =>
        `The history of ${name.split('.')[0]} was damaged. It may lack calls whose transcripts are gone. Remove ${path.join(folder, name)} to dismiss this note.`,
    );
}

export function writeDay(day: number, groups: PackedGroup[]): void {
  dayFiles.write(formatUtcDay(day), groups);
}

/** Encodes calls for a `PackedGroup`. Times are stored relative to the start of `day`. */
export function packCalls(calls: ApiCall[], day: number): PackedCalls {
  const view = new DataView(new ArrayBuffer(calls.length * CALL_BYTES));
  calls.forEach((call, index) => {
    const at = index * CALL_BYTES;
    view.setFloat64(at, call.key);
    view.setUint32(at + 8, call.atMs - day * DAY_MS);
    view.setUint32(at + 12, call.input);
    view.setUint32(at + 16, call.output);
    view.setUint32(at + 20, call.cacheWrite5m);
    view.setUint32(at + 24, call.cacheWrite1h);
    view.setUint32(at + 28, call.cacheRead);
    view.setUint16(at + 32, call.webSearches);
    view.setUint16(at + 34, call.flags);
  });
  const steps = Buffer.from(view.buffer).toString('base64');
  if (!calls.some(({reportedUsd}) => reportedUsd)) return {steps};
  const costs = Buffer.alloc(calls.length * COST_BYTES);
  for (const [index, {reportedUsd = 0}] of calls.entries())
    costs.writeUIntBE(Math.round(reportedUsd * COST_UNITS_PER_USD), index * COST_BYTES, COST_BYTES);
  return {steps, costs: costs.toString('base64')};
}

export function appendCalls(group: PackedCalls, {steps, costs}: PackedCalls): void {
  const length = (group.steps.length / CALL_CHARACTERS) * COST_CHARACTERS;
  // In Base64, "A" stands for zero bits.
  if (costs) group.costs = (group.costs ?? '').padEnd(length, 'A') + costs;
  group.steps += steps;
}

export function unpackCalls({steps, costs}: PackedCalls, day: number): ApiCall[] {
  const view = decodeBase64(steps);
  const calls: ApiCall[] = [];
  for (let at = 0, end = view.byteLength - CALL_BYTES; at <= end; at += CALL_BYTES) {
    calls.push({
      key: view.getFloat64(at),
      atMs: day * DAY_MS + view.getUint32(at + 8),
      input: view.getUint32(at + 12),
      output: view.getUint32(at + 16),
      cacheWrite5m: view.getUint32(at + 20),
      cacheWrite1h: view.getUint32(at + 24),
      cacheRead: view.getUint32(at + 28),
      webSearches: view.getUint16(at + 32),
      flags: view.getUint16(at + 34),
    });
  }
  if (costs) addCosts(calls, Buffer.from(costs, 'base64'));
  return calls;
}

function addCosts(calls: ApiCall[], costs: Buffer): void {
  for (const [index, call] of calls.slice(0, costs.length / COST_BYTES).entries()) {
    const units = costs.readUIntBE(index * COST_BYTES, COST_BYTES);
    if (units > 0) call.reportedUsd = units / COST_UNITS_PER_USD;
  }
}

/** Only the keys of the groups' calls, in Base64. */
export function packKeys(groups: PackedCalls[]): string {
  const calls = decodeBase64(groups.map(({steps}) => steps).join(''));
  const count = Math.floor(calls.byteLength / CALL_BYTES);
  const keys = new DataView(new ArrayBuffer(count * KEY_BYTES));
  for (let index = 0; index < count; index++)
    keys.setFloat64(index * KEY_BYTES, calls.getFloat64(index * CALL_BYTES));
  return Buffer.from(keys.buffer).toString('base64');
}

/** Whether packed calls, or packed keys, have one of `keys`. Much cheaper than `unpackCalls`. */
export function containsAnyKey(packed: string, keys: Map<number, unknown>, itemBytes = CALL_BYTES): boolean {
  const view = decodeBase64(packed);
  for (let at = 0, end = view.byteLength - itemBytes; at <= end; at += itemBytes)
    if (keys.has(view.getFloat64(at))) return true;
  return false;
}

function decodeBase64(packed: string): DataView {
  const bytes = Buffer.from(packed, 'base64');
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
