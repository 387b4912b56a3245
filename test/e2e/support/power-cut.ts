import {listProcesses, signalEach} from '../../support/processes.ts';
import {isAlive} from '../../support/sidecar.ts';
import {waitFor} from '../../support/wait.ts';

/** Stops every process of the sandbox before it kills any, so that none sees another end, as in a power cut. */
export async function killEverything({root}) {
  let stopped = [];
  // Until it has stopped, a process can start another, and tmux continues the processes in its panes.
  await waitFor(() => {
    const earlier = stopped;
    stopped = listProcesses(root);
    signalEach(stopped, 'SIGSTOP');
    return stopped.every((pid) => earlier.includes(pid));
  });
  // The end of a process wakes its stopped children, so the newest go first.
  signalEach(stopped.toReversed(), 'SIGKILL');
  await waitFor(() => !stopped.some(isAlive));
}
