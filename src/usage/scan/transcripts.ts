import fs from 'node:fs';
import path from 'node:path';
import type {UsageParser} from '../parser.ts';
import {METERS} from '../../agents/meters.ts';
import {messageOf} from '../../core/errors.ts';
import {unlessMissing} from '../../system/files.ts';

/** Deeper than any agent nests, and it ends a loop of links. */
const MAX_DEPTH = 8;

export interface TranscriptFile {
  meter: UsageParser;
  home: string;
  file: string;
  size: number;
  changedAtMs: number;
  /** Read in this order, a conversation comes before its forks, and so keeps the steps that they copy. */
  bornAtMs: number;
}

/** Every agent's transcripts, and a sentence for each place that could not be read. */
export function findTranscripts(): {transcripts: TranscriptFile[]; problems: string[]} {
  const transcripts: TranscriptFile[] = [];
  const problems: string[] = [];

  function visit(meter: UsageParser, home: string, file: string, depth: number): void {
    try {
      if (/\.jsonl(?:\.zst)?$/.test(file)) {
        const stats = fs.statSync(file, {throwIfNoEntry: false});
        if (!stats?.isFile()) return;
        const bornAtMs = Math.min(stats.birthtimeMs || Infinity, stats.mtimeMs);
        transcripts.push({meter, home, file, size: stats.size, changedAtMs: stats.mtimeMs, bornAtMs});
      } else if (depth < MAX_DEPTH) {
        for (const entry of unlessMissing(() => fs.readdirSync(file, {withFileTypes: true})) ?? []) {
          if (!entry.isFile() || entry.name.includes('.jsonl'))
            visit(meter, home, file + path.sep + entry.name, depth + 1);
        }
      }
    } catch (error) {
      problems.push(`Not counted: ${messageOf(error)}`);
    }
  }

  for (const meter of METERS) {
    for (const home of new Set(meter.homes())) {
      for (const folder of meter.folders) visit(meter, home, path.join(home, folder), 0);
    }
  }
  return {transcripts, problems};
}
