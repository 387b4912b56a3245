import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {cleanLine} from '../../../core/text.ts';
import {directReader, loadModifiedAt} from '../../../store/reader.ts';
import {readTail, type TailFold} from '../../../system/tail.ts';
import type {Resumer} from '../../agent.ts';
import {checkStoredFlags} from '../../shared/launch-flags.ts';
import {toConfigDirEnv} from '../config-dirs.ts';
import {info} from '../info.ts';
import {parseLine} from '../transcript/line.ts';
import {REPEATED_FLAGS} from './flags.ts';

/** Claude Code writes a title again as the transcript grows, so a title is always near the end. */
const TITLE_SEARCH_BYTES = 100_000;

export const resumer: Resumer = {
  info,
  // Claude Code restores the permission mode by itself, but never the mode that bypasses permissions.
  buildCommand({configDir, conversationId, cwd}, launchFlags) {
    if (!listTranscripts(configDir).has(conversationId)) return undefined;
    const {flags, notes} = checkStoredFlags(launchFlags, REPEATED_FLAGS, cwd);
    return {
      args: ['--resume', conversationId, ...flags],
      notes,
      env: usesVariable(configDir) ? {[info.configDirVariable]: configDir} : toConfigDirEnv(configDir),
    };
  },
  readTitles(configDir, conversationIds) {
    const transcripts = listTranscripts(configDir);
    return conversationIds.map((id) => {
      const file = transcripts.get(id);
      return (file && directReader.read(file, loadTitle)) || null;
    });
  },
};

/** The transcripts by conversation id. */
function listTranscripts(configDir: string): Map<string, string> {
  const projects = path.join(configDir, 'projects');
  const transcripts = new Map<string, string>();
  for (const folder of directReader.list(projects).map((name) => path.join(projects, name))) {
    if (!fs.statSync(folder, {throwIfNoEntry: false})?.isDirectory()) continue;
    for (const name of directReader.list(folder))
      if (name.endsWith('.jsonl')) transcripts.set(path.basename(name, '.jsonl'), path.join(folder, name));
  }
  return transcripts;
}

/** Setting the variable, even to the default folder, moves the file with the sign-in from the home folder to that one. */
function usesVariable(configDir: string): boolean {
  const modifiedAt = (folder: string) =>
    directReader.read(path.join(folder, '.claude.json'), loadModifiedAt) ?? 0;
  return modifiedAt(configDir) > modifiedAt(os.homedir());
}

const titleFold: TailFold<{bytes: number; custom?: string; generated?: string}> = {
  start: () => ({bytes: 0}),
  step(found, bytes) {
    const line = /^\{"type":"\w+-title"/.test(bytes.toString('latin1', 0, 30)) ? parseLine(bytes) : undefined;
    return {
      bytes: found.bytes + bytes.length,
      custom: line?.customTitle ?? found.custom,
      generated: line?.aiTitle ?? found.generated,
    };
  },
  isEnough: ({bytes, custom, generated}) => !!(custom ?? generated) || bytes > TITLE_SEARCH_BYTES,
};

function loadTitle(file: string): string {
  const {custom, generated} = readTail(file, undefined, titleFold).state;
  return cleanLine(custom || generated || '');
}
