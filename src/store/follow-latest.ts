import {logFault} from './log.ts';

/** Runs slow work for one value at a time, and skips to the newest. A call resolves once the work has caught up. */
export function followLatest<T>(
  part: string,
  work: (value: T) => Promise<void>,
): (value: T) => Promise<void> {
  let queue = Promise.resolve();
  let newest = 0;
  return (value) => {
    const turn = ++newest;
    queue = queue
      .then(() => (turn === newest ? work(value) : undefined))
      .catch((error) => logFault(part, error));
    return queue;
  };
}
