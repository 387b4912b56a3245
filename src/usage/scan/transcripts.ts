import fs from 'node:fs';
import path from 'node:path';
import type {UsageParser} from '../parser.ts';
import {messageOf} from '../../core/errors.ts';
import {unlessMissing} from '../../system/files.ts';

/** Deeper than any agent nests its transcripts. The limit also ends a loop of symbolic links. */
const MAX_DEPTH = 8;

export interface TranscriptFile {
  parser: UsageParser;
  configDir: string;
  file: string;
  size: number;
  changedAtMs: number;
  /** Transcripts are read in this order, so that a copied call is credited to the original conversation, not to a fork. */
  createdAtMs: number;
}

/** Every agent's transcripts, and a sentence for each place that could not be read. */
export function findTranscripts(parsers: UsageParser[]): {transcripts: TranscriptFile[]; problems: string[]} {
  const transcripts: TranscriptFile[] = [];
  const problems: string[] = [];

  function visit(parser: UsageParser, configDir: string, file: string, depth: number): void {
    try {
      if (/\.jsonl(?:\.zst)?$/.test(file)) {
        const stats = fs.statSync(file, {throwIfNoEntry: false});
        if (!stats?.isFile()) return;
        const createdAtMs = Math.min(stats.birthtimeMs || Infinity, stats.mtimeMs);
        transcripts.push({
          parser,
          configDir,
          file,
          size: stats.size,
          changedAtMs: stats.mtimeMs,
          createdAtMs,
        });
      } else if (depth < MAX_DEPTH) {
        for (const entry of unlessMissing(() => fs.readdirSync(file, {withFileTypes: true})) ?? []) {
          if (!entry.isFile() || entry.name.includes('.jsonl'))
            visit(parser, configDir, file + path.sep + entry.name, depth + 1);
        }
      }
    } catch (error) {
      problems.push(`Not counted: ${messageOf(error)}`);
    }
  }

  for (const parser of parsers) {
    for (const configDir of new Set(parser.listConfigDirs())) {
      for (const folder of parser.folders) visit(parser, configDir, path.join(configDir, folder), 0);
    }
  }
  return {transcripts, problems};
}
