import path from 'node:path';
import * as z from 'zod/mini';
import type {Board} from '../../core/board.ts';
import {type Session, isLocal} from '../../core/session.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {startOfDay} from '../model/period.ts';
import {distFolder} from '../../store/bundles.ts';
import {logFault} from '../../store/log.ts';
import {defineRecord} from '../../store/records.ts';

const START_FAILED = 'A usage scan could not be started';

/** Lets the agent finish writing the reply that changed the board. */
const SETTLE_MS = SECOND_MS;
const MIN_GAP_MS = 15 * SECOND_MS;
/** Subagents and scripted runs use tokens while no row changes. */
const BUSY_GAP_MS = MINUTE_MS;

/** When any board or the sidecar last started a scan, so that one scan serves them all. */
const scanStarts = defineRecord('usage/started', z.object({atMs: z.number()}));

/** Starts a scan in a child process when the board shows activity. While nothing happens, it starts none. */
export function createScanTrigger(startScan = spawnScan): {update(board: Board): void; stop(): void} {
  let activity: string | undefined;
  let isBusy = false;
  /** When the board last showed activity. A scan that starts later covers that activity. */
  let changedAtMs = 0;
  let timer: NodeJS.Timeout | undefined;
  let isDue = false;

  function schedule(delayMs: number): void {
    clearTimeout(timer);
    timer = setTimeout(scanIfNeeded, delayMs).unref();
  }

  function scanIfNeeded(): void {
    const nowMs = Date.now();
    const sinceMs = nowMs - (scanStarts.read()?.atMs ?? 0);
    // A start in the future means that the clock was set back.
    const idleMs = sinceMs < 0 ? Infinity : sinceMs;
    const isCovered = isDue ? nowMs - idleMs >= changedAtMs + SETTLE_MS : idleMs < BUSY_GAP_MS - SETTLE_MS;
    if (!isCovered && idleMs < MIN_GAP_MS) return schedule(MIN_GAP_MS - idleMs);
    try {
      if (!isCovered) {
        scanStarts.write({atMs: nowMs});
        startScan();
      }
    } catch (error) {
      logFault(START_FAILED, error);
    }
    // What changed a moment ago may not be written yet.
    isDue = nowMs - changedAtMs < SETTLE_MS && changedAtMs > 0;
    if (isDue) schedule(MIN_GAP_MS);
    else if (isBusy) schedule(BUSY_GAP_MS);
  }

  return {
    update({sessions, unattended, settings}) {
      const local = sessions.filter(isLocal);
      const rows = local.map(
        ({conversationId, context, episode}) => `${conversationId} ${context?.tokens} ${episode}`,
      );
      const current = JSON.stringify([rows.sort(), unattended, startOfDay(Date.now()), settings.usage]);
      isBusy = unattended > 0 || local.some(mayUseTokens);
      if (current === activity) return;
      activity = current;
      changedAtMs = Date.now();
      if (!isDue) schedule(SETTLE_MS);
      isDue = true;
    },
    stop: () => clearTimeout(timer),
  };
}

function mayUseTokens({state}: Session): boolean {
  return state === 'working' || state === 'compacting' || state === 'background';
}

function spawnScan(): void {
  const args = [path.join(distFolder(), 'bellboard.cjs'), 'usage', '--scan'];
  // Detached, so that a first scan goes on when the popup that started it closes.
  process
    .getBuiltinModule('node:child_process')
    .spawn(process.execPath, args, {cwd: '/', detached: true, stdio: 'ignore', windowsHide: true})
    .on('error', (error) => logFault(START_FAILED, error))
    .unref();
}
