import fs from 'node:fs';
import path from 'node:path';
import {pressAfterReading} from '../../support/board.ts';
import {CLI, createSandbox, ROOT} from '../../support/sandbox.ts';
import {recordAlerts} from '../../support/sidecar.ts';
import {createTmux} from '../../support/tmux.ts';
import {waitFor} from '../../support/wait.ts';
import {prepareCodex} from '../support/codex.ts';

/** A machine with Codex and tmux, whose user is away so that every alert is recorded. */
export async function openDesk({sidecar = true} = {}) {
  const sandbox = createSandbox({sidecar});
  const codex = await prepareCodex(sandbox);
  const tmux = createTmux(sandbox);
  const alerts = recordAlerts(sandbox);
  await sandbox.bellboard(['away']);

  async function openBoard() {
    const pane = await tmux.open([process.execPath, CLI], {width: 118, height: 40});
    await pane.waitForText('q quit');
    return {
      ...pane,
      /** Presses a key once, after a reader's time, and waits for its result. */
      async decide(key, isDone) {
        await pressAfterReading(pane, key);
        await waitFor(isDone, pane.screen);
      },
    };
  }

  return {
    sandbox,
    codex,
    tmux,
    alerts,
    openBoard,
    startSidecar: () => sandbox.run(process.execPath, [path.join(ROOT, 'dist/sidecar.cjs')]),
    has: (name) => fs.existsSync(path.join(sandbox.home, 'proj', name)),
    waitForStatus: (holds) =>
      waitFor(
        async () => {
          const status = await sandbox.status();
          return holds(status) && status;
        },
        async () => JSON.stringify(await sandbox.status(), null, 1),
      ),
    findings: async () => (await sandbox.bellboard(['doctor', '--json'])).stdout,
  };
}

export const ASYNC_QUESTION = {title: 'Which licence?', options: ['MIT', 'Apache']};
