import {randomUUID} from 'node:crypto';
import fs from 'node:fs';
import type {Check} from '../../core/check.ts';
import {SECOND_MS} from '../../core/time.ts';
import {pings} from '../../store/sidecar/ping.ts';
import {waitUntil} from '../../system/timing.ts';
import {ensureSidecar, sidecarHealth} from '../../store/sidecar/lifecycle.ts';
import {isFallbackSidecarRunning} from '../../store/sidecar/fallback-lock.ts';
import {isSuspended} from '../../system/process/index.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';
import {listAgentsNeedingSidecar} from '../../agents/shared/resident-sidecar.ts';

const name = 'Sidecar';
const ANSWER_TIMEOUT_MS = 15 * SECOND_MS;

const isRunning = () => sidecarHealth().status !== 'not-running' || isFallbackSidecarRunning();

/**
 * A check for each agent whose alerts depend on a sidecar that something else has to start. It is a warning only when
 * nothing has, so it must run before `checkSidecar`.
 */
export function checkSidecarStart(): Check[] {
  const text =
    'It cannot start the sidecar, so after a reboot or logout it has no alerts until something else does.';
  const repair =
    "Open the board once, use the tmux status bar, or add `bellboard segment >/dev/null` to your shell's profile.";
  return listAgentsNeedingSidecar(AGENT_INFOS).map((info) =>
    isRunning()
      ? {name: info.name, level: 'ok', text: `${text} ${repair}`}
      : {name: info.name, level: 'warning', text, repair},
  );
}

/**
 * Whether a sidecar works right now. A missing one is started with `mayStart`, which shows that it can be, and when an
 * agent needs one.
 */
export async function checkSidecar(mayStart: boolean): Promise<Check> {
  if (!isRunning()) {
    if (process.env.BELLBOARD_NO_SIDECAR) {
      const repair = 'Unset BELLBOARD_NO_SIDECAR.';
      return {name, level: 'warning', text: 'It is switched off, so there are no alerts.', repair};
    }
    if (!mayStart && listAgentsNeedingSidecar(AGENT_INFOS).length === 0)
      return {name, level: 'ok', text: 'It is not running; a hook or the board starts it.'};
    ensureSidecar(AGENT_INFOS);
    await waitUntil(isRunning, ANSWER_TIMEOUT_MS);
  }
  // `checkStorage` reports the disk.
  if (isFallbackSidecarRunning()) return {name, level: 'ok', text: 'It runs, but cannot save its records.'};

  const answers = await ping();
  const health = sidecarHealth();
  if (health.status === 'not-running') {
    const repair = 'Fix any other problem that is listed here. `bellboard log` may have the cause.';
    return {name, level: 'fault', text: 'It could not be started, so there are no alerts.', repair};
  }
  const {version, process: sidecar} = health.record;
  if (answers) return {name, level: 'ok', text: `Version ${version} runs as process ${sidecar.pid}.`};
  return {
    name,
    level: 'fault',
    text: `Process ${sidecar.pid} does not respond, so there are no alerts. It is frozen, or it ended in a container.`,
    repair: 'Open the board, which replaces it within 45 seconds.',
  };
}

/** A recent heartbeat proves nothing about a sidecar that froze a moment ago. */
async function ping(): Promise<boolean> {
  const before = sidecarHealth();
  if (before.status !== 'running' || isSuspended(before.record.process)) return false;
  const token = randomUUID();
  const isSent = trySending(token);
  const isAnswered = () => isSent && !fs.existsSync(pings.fileOf(token));
  // On a full disk there is no ping, and the next heartbeat is the answer.
  const hasBeaten = () => {
    const now = sidecarHealth();
    return now.status === 'running' && now.heartbeatAtMs !== before.heartbeatAtMs;
  };
  const answers = await waitUntil(() => isAnswered() || hasBeaten(), ANSWER_TIMEOUT_MS + 2 * SECOND_MS);
  if (isSent) pings.remove(token);
  return answers;
}

function trySending(token: string): boolean {
  try {
    pings.write(token, true);
    return true;
  } catch {
    // `checkStorage` reports the cause.
    return false;
  }
}
