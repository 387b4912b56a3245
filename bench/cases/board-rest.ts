// The board and its sidecar at rest beside five real sessions with unseen results, and `claude agents` in the same run.
import {setTimeout as pause} from 'node:timers/promises';
import {claudeBinary, prepareClaude} from '../../test/e2e/support/claude.ts';
import {startBoard} from '../../test/support/board.ts';
import {isAlive, sidecarOf} from '../../test/support/sidecar.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {waitFor} from '../../test/support/wait.ts';
import {type Case, inSandbox, ratio} from '../kit.ts';
import {treeCpuMs, usageOf} from '../process.ts';

const SESSIONS = 5;
/** For its first minute, a result's age is drawn every second. */
const SETTLING_MS = 61_000;
const REST_MS = 45_000;

async function rest(sandbox) {
  const claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  const tmux = createTmux(sandbox);
  // The very first start compiles the code, and stores it for the later ones.
  const first = await startBoard(createTmux(sandbox, 'first'));
  const firstPid = await first.pid();
  await first.press('C-c');
  await waitFor(() => !isAlive(firstPid));
  const board = await startBoard(tmux, {session: 'board'});
  const attach = ['tmux', '-u', '-S', tmux.socket, 'attach', '-t', 'board'];
  await createTmux(sandbox, 'terminal').open(attach, {env: {TMUX: '', TMUX_PANE: ''}});
  await Promise.all(
    Array.from({length: SESSIONS}, async (_, index) => {
      const session = await claude.start(tmux, {project: `project-${index}`});
      await session.prompt([{text: 'Finished.'}]);
      await session.waitForState('done');
    }),
  );
  const settled = pause(SETTLING_MS);
  const peer = await tmux.open([claudeBinary(), 'agents'], {env: claude.env});
  await peer.waitForText('Claude');
  const pids = [await board.pid(), await sidecarOf(sandbox).waitForPid(), await peer.pid()];
  await settled;

  const before = pids.map(treeCpuMs);
  await pause(REST_MS);
  const [boardMs, sidecarMs, peerMs] = pids.map((pid, index) => treeCpuMs(pid) - before[index]);
  const [boardMb, sidecarMb, peerMb] = pids.map((pid) => Math.round(usageOf(pid).rssMb * 10) / 10);
  const {sessions} = await sandbox.status();
  if (sessions.filter(({unseen}) => unseen).length !== SESSIONS) throw new Error('A result was seen.');

  const name = `Board and sidecar, ${SESSIONS} unseen results`;
  return [
    ratio(`${name}: CPU`, boardMs + sidecarMs, 'claude agents', peerMs, 0.5),
    {
      name: `${name}: CPU`,
      value: ((boardMs + sidecarMs) / REST_MS) * 100,
      unit: '% of a core',
      note: `board ${boardMs} ms, sidecar ${sidecarMs} ms, in ${REST_MS / 1000} s`,
    },
    {
      name: `${name}: memory`,
      value: boardMb + sidecarMb,
      unit: 'MB',
      atMost: 125,
      note: `board ${boardMb}, sidecar ${sidecarMb}; claude agents ${peerMb}`,
    },
  ];
}

const measure: Case = () => inSandbox({sidecar: true}, rest);

export default measure;
