// Where Copilot CLI keeps its files, and what they hold.
import fs from 'node:fs';
import path from 'node:path';
import {bestEffort} from '../../core/errors.ts';
import {isObject, pickTexts} from '../../core/json.ts';
import {cleanLine} from '../../core/text.ts';
import type {Reader} from '../../store/reader.ts';
import {defineConfigDirs} from '../shared/config-dirs.ts';
import {info} from './info.ts';

export const {listConfigDirs, toConfigDirEnv} = defineConfigDirs(info);

/** It has a folder for every session that ever ran, so the board never lists it. */
export const sessionsFolder = (configDir: string): string => path.join(configDir, 'session-state');

export const sessionFolder = (configDir: string, id: string): string =>
  path.join(sessionsFolder(configDir), path.basename(id));

export const eventsFile = (configDir: string, id: string): string =>
  path.join(sessionFolder(configDir, id), 'events.jsonl');

/** One line of `events.jsonl`. */
export interface SessionLine {
  type: string;
  id: string;
  atMs: number;
  /** Set on a subagent's lines. */
  agentId: string | undefined;
  data: Record<string, unknown>;
}

/** Matches the start of long lines that nothing here needs, such as the system prompt. */
const UNUSED_LINE = /^\{"type":"(?:system\.message|model\.|session\.binary_asset|assistant\.reasoning)/;

export function parseLine(bytes: Buffer): SessionLine | undefined {
  if (UNUSED_LINE.test(bytes.toString('latin1', 0, 40))) return undefined;
  const line: unknown = bestEffort(() => JSON.parse(bytes.toString()));
  const {type, id = '', timestamp = '', agentId} = pickTexts(line, ['type', 'id', 'timestamp', 'agentId']);
  const atMs = Date.parse(timestamp);
  return type && atMs > 0 ? {type, id, atMs, agentId, data: asObject(asObject(line).data)} : undefined;
}

export const asObject = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {});
export const asText = (value: unknown): string => (typeof value === 'string' ? value : '');
export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Whether the user wrote this `user.message`. Copilot also sends messages to itself in the user's role. */
export function isTypedPrompt({source, isAutopilotContinuation}: SessionLine['data']): boolean {
  return !isAutopilotContinuation && !/^(?:agent|schedule|skill|system)/.test(asText(source));
}

export function readWorkspace(configDir: string, id: string, reader: Reader) {
  return reader.read(path.join(sessionFolder(configDir, id), 'workspace.yaml'), loadWorkspace);
}

function loadWorkspace(file: string, previous: Workspace | undefined): Workspace | undefined {
  const text = fs.readFileSync(file, 'utf8');
  const cwd = readYamlText(text, 'cwd');
  // The file is empty for a moment while Copilot rewrites it.
  if (!cwd) return previous;
  const title = cleanLine(readYamlText(text, 'name')) || null;
  return {cwd, title, name: readYamlText(text, 'user_named') === 'true' ? title : null};
}

interface Workspace {
  cwd: string;
  title: string | null;
  name: string | null;
}

/** The value of a top-level key, which may be plain, quoted or a block. Its lines are joined with spaces. */
function readYamlText(yaml: string, key: string): string {
  const written = new RegExp(`^${key}: *(.*(?:\\n+ .*)*)`, 'm').exec(yaml.replaceAll('\r', ''))?.[1] ?? '';
  const value = written.replace(/\n\s+/g, ' ');
  if (/^[|>]/.test(value)) return value.replace(/^\S+ ?/, '');
  if (value.startsWith("'")) return value.slice(1, -1).replaceAll("''", "'");
  return value.startsWith('"') ? asText(bestEffort(() => JSON.parse(value)) ?? value.slice(1, -1)) : value;
}
