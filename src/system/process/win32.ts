// Processes on Windows, which has neither `/proc` nor `ps`, so little can be known about them.
import {codeOf} from '../../core/errors.ts';
import {bootedAtMs, type ProcessRef, START_SLACK_MS} from './common.ts';

/** A reused pid is noticed only after the machine has restarted. */
export function isAlive({pid, start}: ProcessRef): boolean {
  try {
    process.kill(pid, 0);
    const hasRestarted = start !== null && bootedAtMs() > Number(start) + START_SLACK_MS;
    return !hasRestarted;
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
