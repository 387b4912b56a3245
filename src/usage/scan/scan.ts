import type {ParserFindings} from '../parser.ts';
import {codeOf, messageOf} from '../../core/errors.ts';
import {SIZE_LIMITS} from '../../core/size-limits.ts';
import {DAY_MS} from '../../core/time.ts';
import {countContextTokens} from '../model/api-call.ts';
import {log} from '../../store/log.ts';
import {scanLines} from '../../system/scan-lines.ts';
import {type Cursor, Cursors, sealOf} from './cursors.ts';
import type {Ledger} from '../ledger/ledger.ts';
import {ScanFindings} from './findings.ts';
import {findTranscripts, type TranscriptFile} from './transcripts.ts';

/** Bounds the memory of a first scan, and the work that is lost when it is killed. */
const STEPS_PER_COMMIT = 20_000;
/** A conversation that has been still for longer has had its transcript cleaned up, so it is not on the board. */
const LIVE_MS = 30 * DAY_MS;
const LAST_BELIEVABLE_MS = Date.UTC(2200, 0);

export interface ScanResult {
  /** From this time on, the ledger holds every step of every conversation that may still be open. */
  liveSinceMs: number;
  problems: string[];
}

/** Adds to the ledger what the transcripts have gained. `onProgress` gets the share of the new bytes that is done. */
export function scan(ledger: Ledger, nowMs: number, onProgress: (share: number) => void): ScanResult {
  const {transcripts, problems} = findTranscripts();
  const cursors = new Cursors();
  const sightings = new ScanFindings(nowMs);
  const known = cursors.all();
  const siblings = transcripts.map(({file}) => file);
  const present = new Set(siblings);
  for (const file of known.keys()) if (!present.has(file)) cursors.set(file, undefined);

  function commit(): void {
    ledger.commit();
    sightings.commit();
    cursors.save();
  }

  const changed = transcripts.filter(({file, size, changedAtMs}) => {
    const cursor = known.get(file);
    return cursor?.size !== size || cursor.changedAtMs !== changedAtMs;
  });
  const totalBytes = changed.reduce((sum, {size}) => sum + size, 1);
  let doneBytes = 0;
  for (const transcript of changed.sort((a, b) => a.bornAtMs - b.bornAtMs)) {
    const {file, size} = transcript;
    try {
      cursors.set(file, count(transcript, known.get(file), {ledger, sightings, siblings}));
    } catch (error) {
      cursors.set(file, undefined);
      if (codeOf(error) !== 'ENOENT') problems.push(`${file} is not counted in full: ${messageOf(error)}`);
    }
    if (ledger.pendingCount >= STEPS_PER_COMMIT) commit();
    onProgress((doneBytes += size) / totalBytes);
  }
  commit();

  const live = [...cursors.all().values()].filter(({changedAtMs}) => changedAtMs > nowMs - LIVE_MS);
  const liveSinceMs = live.reduce(
    (first, {firstAtMs}) => Math.min(first, firstAtMs ?? first),
    nowMs - LIVE_MS,
  );
  return {liveSinceMs, problems};
}

function count(
  {meter, home, file, size, changedAtMs}: TranscriptFile,
  last: Cursor | undefined,
  {ledger, sightings, siblings}: {ledger: Ledger; sightings: ScanFindings; siblings: string[]},
): Cursor {
  const hasOnlyGrown = last && last.offset > 0 && size > last.size && sealOf(file, last.offset) === last.seal;
  const from = hasOnlyGrown ? last : undefined;
  let firstAtMs = from?.firstAtMs ?? null;

  const findings: ParserFindings = {
    step({session, cwd, model}, step) {
      const isBelievable = step.atMs > 0 && step.atMs < LAST_BELIEVABLE_MS;
      if (!isBelievable || countContextTokens(step) + step.output === 0) return;
      firstAtMs = Math.min(firstAtMs ?? Infinity, step.atMs);
      ledger.add({agent: meter.agent, home, session, cwd, model}, step);
    },
    countedKeys: () => ledger.keysOf(meter.agent),
    reading: (arrival, plan) => sightings.addReading(meter.agent, home, arrival, plan),
    compaction: (model, tokens, atMs) => sightings.addCompaction(model, tokens, atMs),
  };
  const parser = meter.parse({file, siblings, state: from?.state}, findings);
  const offset = scanLines(file, from?.offset ?? 0, {
    skip: meter.skip,
    onLine: parser.take,
    onOverlong: () =>
      log(
        'fault',
        `${file} has a line of over ${SIZE_LIMITS.transcriptLineBytes / 2 ** 20} MiB, which is not counted.`,
      ),
  });
  return {size, changedAtMs, offset, seal: sealOf(file, offset), firstAtMs, state: parser.state};
}
