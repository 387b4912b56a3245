import fs from 'node:fs';
import path from 'node:path';
import type {ParserOutput, UsageParser} from '../parser.ts';
import {codeOf, messageOf} from '../../core/errors.ts';
import {SIZE_LIMITS} from '../../core/size-limits.ts';
import {DAY_MS} from '../../core/time.ts';
import {countContextTokens} from '../model/api-call.ts';
import {log} from '../../store/log.ts';
import {scanLines} from '../../system/scan-lines.ts';
import {type Cursor, Cursors, checksumBefore, type FileVersion} from './cursors.ts';
import type {Ledger} from '../ledger/ledger.ts';
import {ScanFindings} from './findings.ts';
import {removeFile, unlessMissing} from '../../system/files.ts';

/** Bounds the memory of a first scan, and the work that is lost when it is killed. */
const CALLS_PER_COMMIT = 20_000;
/** The agents delete a transcript that is idle for longer, so its conversation cannot be on the board. */
const LIVE_MS = 30 * DAY_MS;
const MAX_LINE_MIB = SIZE_LIMITS.transcriptLineBytes / 2 ** 20;
const LATEST_PLAUSIBLE_MS = Date.UTC(2200, 0);

export interface ScanResult {
  /** From this time on, the ledger holds every call of every conversation that may still be open. */
  liveSinceMs: number;
  problems: string[];
}

/** Adds the transcripts' new calls to `ledger`. `onProgress` gets the share of the bytes that is done. */
export function scanTranscripts(
  parsers: UsageParser[],
  ledger: Ledger,
  nowMs: number,
  onProgress: (share: number) => void,
): ScanResult {
  const {transcripts, problems} = findTranscripts(parsers);
  const oldestLiveMs = nowMs - LIVE_MS;
  const cursors = new Cursors(oldestLiveMs);
  const findings = new ScanFindings(nowMs);
  const siblings = transcripts.map(({file}) => file);

  function commit(): void {
    ledger.commit();
    findings.commit();
    cursors.save();
  }

  const changed = cursors.findChanged(transcripts);
  const totalBytes = changed.reduce((sum, {size}) => sum + size, 1);
  let doneBytes = 0;
  for (const transcript of changed.sort((a, b) => a.createdAtMs - b.createdAtMs)) {
    const {file, size} = transcript;
    try {
      cursors.set(file, scanTranscript(transcript, cursors.get(file), {ledger, findings, siblings}));
    } catch (error) {
      cursors.set(file, undefined);
      if (codeOf(error) !== 'ENOENT') problems.push(`${file} is not counted in full: ${messageOf(error)}`);
    }
    if (ledger.pendingCount >= CALLS_PER_COMMIT) commit();
    onProgress((doneBytes += size) / totalBytes);
  }
  commit();

  for (const {parser, file, changedAtMs} of transcripts)
    if (parser.readsOurLogs && changedAtMs < oldestLiveMs && cursors.get(file)) removeFile(file);
  return {liveSinceMs: cursors.findLiveSince(), problems};
}

function scanTranscript(
  {parser, configDir, file, size, changedAtMs, inode}: TranscriptFile,
  last: Cursor | undefined,
  {ledger, findings, siblings}: {ledger: Ledger; findings: ScanFindings; siblings: string[]},
): Cursor {
  const hasOnlyGrown =
    last &&
    last.offset > 0 &&
    size > last.size &&
    last.inode === inode &&
    checksumBefore(file, last.offset) === last.seal;
  const from = hasOnlyGrown ? last : undefined;
  let firstAtMs = from?.firstAtMs ?? null;

  const output: ParserOutput = {
    addCall({session, cwd, model, home = configDir}, call) {
      const isPlausible = call.atMs > 0 && call.atMs < LATEST_PLAUSIBLE_MS;
      if (!isPlausible || countContextTokens(call) + call.output === 0) return;
      firstAtMs = Math.min(firstAtMs ?? Infinity, call.atMs);
      ledger.add({agent: parser.agent, home, session, cwd, model}, call);
    },
    countedKeys: () => ledger.listKeys(parser.agent),
    addLimitSample: (sample, plan) => findings.addLimitSample(parser.agent, configDir, sample, plan),
    addCompaction: (model, tokens, atMs) => findings.addCompaction(model, tokens, atMs),
  };
  const lineParser = parser.parse({file, siblings, state: from?.state}, output);
  const offset = scanLines(file, from?.offset ?? 0, {
    skip: parser.skip,
    onLine: lineParser.parseLine,
    onOverlong: () => log('fault', `${file} has a line of over ${MAX_LINE_MIB} MiB, which is not counted.`),
  });
  const seal = checksumBefore(file, offset);
  return {size, changedAtMs, inode, offset, seal, firstAtMs, state: lineParser.state};
}

/** Deeper than any agent nests its transcripts. The limit also ends a loop of symbolic links. */
const MAX_DEPTH = 8;

interface TranscriptFile extends FileVersion {
  parser: UsageParser;
  configDir: string;
  /** Transcripts are read in this order, so that a copied call is credited to the original conversation, not to a fork. */
  createdAtMs: number;
}

/** Every agent's transcripts, and a sentence for each place that could not be read. */
function findTranscripts(parsers: UsageParser[]): {transcripts: TranscriptFile[]; problems: string[]} {
  const transcripts: TranscriptFile[] = [];
  const problems: string[] = [];

  function visit(parser: UsageParser, configDir: string, file: string, depth: number): void {
    try {
      if (/\.jsonl(?:\.zst)?$/.test(file)) {
        const stats = fs.statSync(file, {throwIfNoEntry: false});
        if (!stats?.isFile()) return;
        const {size, birthtimeMs, mtimeMs: changedAtMs, ino: inode} = stats;
        const createdAtMs = Math.min(birthtimeMs || Infinity, changedAtMs);
        transcripts.push({parser, configDir, file, size, changedAtMs, inode, createdAtMs});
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
      try {
        for (const file of parser.listPaths(configDir))
          visit(parser, configDir, path.resolve(configDir, file), 0);
      } catch (error) {
        problems.push(`Not counted: ${messageOf(error)}`);
      }
    }
  }
  return {transcripts, problems};
}
