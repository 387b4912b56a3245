import {watchWith} from '../live-reader.ts';
import {pidfile, ensureSidecar, HEARTBEAT_TIMEOUT_MS, sidecarHealth, TAKEOVER_DELAY_MS} from './lifecycle.ts';
import type {AgentInfo} from '../../core/agent-info.ts';

/** A start can fail, for example on a full disk. */
const RETRY_MS = 2 * TAKEOVER_DELAY_MS;

/**
 * For a process that stays, such as a board, a stream or a waiting hook: starts a new sidecar whenever the running one
 * is killed or stops beating. One that was asked to stop or had nothing to watch is not started again.
 */
export function superviseSidecar(agents: AgentInfo[]): {stop(): void} {
  return watchWith((reader) => {
    const current = pidfile.read(reader);
    if (!current || current.dismissed) return;
    // Asking the reader makes this function run again when the process dies.
    reader.liveness(current.process);

    const health = sidecarHealth();
    if (health.status === 'running') return reader.wakeAt(health.heartbeatAtMs + HEARTBEAT_TIMEOUT_MS);
    ensureSidecar(agents);
    reader.wakeAt(Date.now() + RETRY_MS);
  });
}
