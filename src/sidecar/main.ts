import {logFault} from './faults.ts';
import {runSidecar} from './run.ts';

// A fault in one callback must not end the alerts of every session.
process.on('uncaughtException', (error) => logFault('sidecar', error));

const signalled = new Promise<void>((resolve) => {
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => resolve());
});

runSidecar(signalled).then(
  () => process.exit(0),
  (error: unknown) => {
    logFault('sidecar', error);
    process.exit(1);
  },
);
