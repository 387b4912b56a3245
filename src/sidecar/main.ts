// @bundle sidecar
import {statePath} from '../store/paths.ts';
import {keepFailedWrites} from '../store/unsaved.ts';
import {becomeOwnerOf} from '../system/owner.ts';
import {logErrors, logFault} from '../store/log.ts';
import {runSidecar} from './run.ts';

// A fault in one callback must not end the alerts of every session.
process.on('uncaughtException', (error) => logFault('sidecar', error));

// A sidecar that root started could not reach the user's desktop, and would run the user's alert command as root.
logErrors('sidecar', () => becomeOwnerOf(statePath()));
keepFailedWrites();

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
