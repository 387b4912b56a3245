import {setTimeout as pause} from 'node:timers/promises';
import {plugBeacon} from '../../test/e2e/support/beacon.ts';
import {fakeClaude} from '../../test/support/fake-claude.ts';
import {type Case, inSandbox, medianOf} from '../kit.ts';

/** From the write of the agent's status file to the arrival of the snapshot at the far end of a socat terminal. */
const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    const claude = fakeClaude(sandbox);
    const board = await plugBeacon(sandbox);
    await sandbox.bellboard(['beacon', 'on', '--port', board.port]);
    await board.waitForRows((rows) => rows.length === 1);
    const value = await medianOf(9, async (round) => {
      const [status, look] = round % 2 === 0 ? ['waiting', 'need'] : ['busy', 'work'];
      // Each change comes on its own, rather than as part of a burst.
      await pause(200);
      const startMs = performance.now();
      claude.setStatus(status, status === 'waiting' ? {waitingFor: 'permission prompt'} : {});
      await new Promise<void>((resolve) => {
        board.onDraw = () => board.screen.s[0].st === look && resolve();
      });
      return performance.now() - startMs;
    });
    return [{name: 'beacon: state change to serial line', value, unit: 'ms', atMost: 100}];
  });

export default measure;
