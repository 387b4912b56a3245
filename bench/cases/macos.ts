// On a simulated Mac: how soon a state arrives when every file event is lost, and how many processes a dialog costs.
import {setTimeout as pause} from 'node:timers/promises';
import {prepareClaude} from '../../test/e2e/support/claude.ts';
import {bash, createGate} from '../../test/e2e/support/messages-api.ts';
import {ITERM} from '../../test/support/macos/desktop.ts';
import {simulateMac} from '../../test/support/macos/simulate.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {sidecarOf} from '../../test/support/sidecar.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {waitFor} from '../../test/support/wait.ts';
import {type Case, type Figure, inSandbox} from '../kit.ts';
import {createScreens} from '../screen.ts';

const ROUNDS = 3;
const DIALOG_SECONDS = 20;

const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox): Promise<Figure[]> => {
    const mac = simulateMac(sandbox);
    const claude = await prepareClaude(sandbox);
    await sandbox.bellboard(['setup', '--yes']);
    const tmux = createTmux(sandbox);
    const session = await claude.start(tmux, {session: 'work'});
    const screens = await createScreens(sandbox);
    await screens.time(() => screens.open([process.execPath, CLI]), 'idle');
    const env = {...ITERM, TERM: 'xterm-256color', TMUX: '', TMUX_PANE: ''};
    await createTmux(sandbox, 'iterm').open(['tmux', '-u', '-S', tmux.socket, 'attach'], {env, height: 41});
    mac.set({tab: await waitFor(() => tmux.tmux('list-clients', '-F', '#{client_tty}')), fileEvents: 'lost'});

    const delaysMs = [];
    for (let round = 0; round < ROUNDS; round++) {
      const gate = createGate();
      await session.prompt([{text: `Answer${round}.`, after: gate}]);
      await waitFor(() => gate.reached);
      // Files are compared at intervals, so the ends of the turns are spread over one.
      await pause(1500 + round * 500);
      delaysMs.push(await screens.time(gate.open, `Answer${round}.`));
    }

    mac.set({fileEvents: 'delayed'});
    await session.prompt([bash('touch never')]);
    await sidecarOf(sandbox).waitForLog('needs permission: silent');
    const before = mac.starts().length;
    await pause(DIALOG_SECONDS * 1000);
    const perSecond = (mac.starts().length - before) / DIALOG_SECONDS;
    const note = 'simulated';
    return [
      {
        name: 'Slowest end of a turn, with every file event lost',
        value: Math.max(...delaysMs),
        unit: 'ms',
        atMost: 2000,
        note,
      },
      {
        name: 'Processes started during a dialog in tmux, while typing',
        value: perSecond,
        unit: 'a second',
        atMost: 1,
        note,
      },
    ];
  });

export default measure;
