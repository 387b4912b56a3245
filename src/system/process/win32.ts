// Processes on Windows, which has neither `/proc` nor `ps`, so little can be known about them.
import {codeOf} from '../../core/errors.ts';
import {forgetProcess, isPidReused} from '../windows/reused-pids.ts';
import {bootedAtMs, type ProcessRef, START_SLACK_MS} from './common.ts';

/** A reused pid is noticed at once after a restart, and otherwise within a few seconds. */
export function isAlive(ref: ProcessRef): boolean {
  try {
    process.kill(ref.pid, 0);
  } catch (error) {
    // EPERM may come from the user's own agent, when it runs as administrator.
    if (codeOf(error) !== 'EPERM') {
      forgetProcess(ref);
      return false;
    }
  }
  const hasRestarted = ref.start !== null && bootedAtMs() > Number(ref.start) + START_SLACK_MS;
  return !hasRestarted && !isPidReused(ref);
}
