import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {cleanLine} from '../../../core/text.ts';
import {directReader, loadModifiedAt} from '../../../store/reader.ts';
import {scanLines} from '../../../system/scan-lines.ts';
import type {Resumer} from '../../agent.ts';
import {checkStoredFlags} from '../../shared/launch-flags.ts';
import {toConfigDirEnv} from '../config-dirs.ts';
import {info} from '../info.ts';
import {parseLine} from '../transcript/line.ts';
import {REPEATED_FLAGS} from './flags.ts';

/** Claude Code writes a title again as the transcript grows, so a title is always near the end. */
const TITLE_SEARCH_BYTES = 100_000;
const NOT_A_TITLE = /^(?!\{"type":"\w+-title")/;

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
      if (name.endsWith('.jsonl')) transcripts.set(name.slice(0, -'.jsonl'.length), folder + path.sep + name);
  }
  return transcripts;
}

/** Setting the variable, even to the default folder, moves the file with the sign-in from the home folder to that one. */
function usesVariable(configDir: string): boolean {
  const modifiedAt = (folder: string) =>
    directReader.read(path.join(folder, '.claude.json'), loadModifiedAt) ?? 0;
  return modifiedAt(configDir) > modifiedAt(os.homedir());
}

function loadTitle(file: string): string {
  let [custom, generated] = ['', ''];
  scanLines(file, Math.max(0, fs.statSync(file).size - TITLE_SEARCH_BYTES), {
    skip: NOT_A_TITLE,
    onLine(bytes) {
      const line = parseLine(bytes);
      custom = line?.customTitle ?? custom;
      generated = line?.aiTitle ?? generated;
    },
  });
  return cleanLine(custom || generated);
}
