import fs from 'node:fs';
import {bestEffort} from '../../core/errors.ts';
import {pickTexts} from '../../core/json.ts';
import {cleanLine} from '../../core/text.ts';
import type {Resumer} from '../agent.ts';
import {checkStoredFlags} from '../shared/launch-flags.ts';
import {toConfigDirEnv} from './config-dirs.ts';
import {REPEATED_FLAGS} from './flags.ts';
import {info} from './info.ts';
import {readPrompt} from './messages.ts';
import {indexTranscripts, listTranscriptFolders, readPart} from './transcripts.ts';

/** A title is searched for in this much of a transcript's start, and of its end. */
const TITLE_SEARCH_BYTES = 256 * 1024;

export const resumer: Resumer = {
  info,
  buildCommand({configDir, conversationId, cwd}, launchFlags) {
    const {flags, notes} = checkStoredFlags(launchFlags, REPEATED_FLAGS, cwd);
    const ownFolders = flags.filter((_, index) => flags[index - 1] === '--session-dir');
    const file = indexTranscripts([...listTranscriptFolders(configDir), ...ownFolders]).get(conversationId);
    return file ? {args: ['--session', file, ...flags], env: toConfigDirEnv(configDir), notes} : undefined;
  },
  readTitles(configDir, conversationIds) {
    const files = indexTranscripts(listTranscriptFolders(configDir));
    return conversationIds.map((id) => bestEffort(() => readTitle(files.get(id) ?? '')) || null);
  },
};

/** The name that the user gave the session last, or else its first prompt. */
function readTitle(file: string): string {
  const entries = readEnds(file)
    .split('\n')
    .filter((line) => /"type":"session_info"|"role":"user"/.test(line.slice(0, 300)))
    .map((line): unknown => bestEffort(() => JSON.parse(line)));
  const named = entries
    .map((entry) => pickTexts(entry, ['type', 'name']))
    .findLast(({type}) => type === 'session_info');
  return cleanLine(named?.name || (entries.map(readPrompt).find(Boolean) ?? ''));
}

function readEnds(file: string): string {
  const endStart = fs.statSync(file).size - TITLE_SEARCH_BYTES;
  const starts = endStart > 0 ? [0, endStart] : [0];
  return starts.map((start) => readPart(file, start, TITLE_SEARCH_BYTES)).join('\n');
}
