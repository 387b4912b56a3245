// Other machines, through a real sshd on loopback. Each host is a real `bellboard stream` on a home of its own.
import {setTimeout as pause} from 'node:timers/promises';
import {installBellboard, startSshd} from '../../test/e2e/support/sshd.ts';
import {fakeClaude} from '../../test/support/fake-claude.ts';
import {CLI, createSandbox} from '../../test/support/sandbox.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {waitFor} from '../../test/support/wait.ts';
import {type Case, type Figure, inSandbox, medianOf} from '../kit.ts';
import {usageOf} from '../process.ts';

const SESSIONS_EACH = 25;
/** Enough for the heap to reach its working size. */
const ROUNDS = 61;

/** Gives a function that resolves when the pane next writes that text. A control client hears it with no polling. */
function listenToPane(sandbox, {socket}) {
  const client = sandbox.run('tmux', ['-S', socket, '-C', 'attach'], {buffer: false});
  let check = (_piece: string) => {};
  client.stdout.on('data', (piece) => check(String(piece)));
  return (text) => new Promise<void>((resolve) => (check = (piece) => piece.includes(text) && resolve()));
}

async function childrenOf(sandbox, pid): Promise<number[]> {
  const {stdout} = await sandbox.run('cat', [`/proc/${pid}/task/${pid}/children`]);
  return stdout.trim().split(' ').map(Number);
}

async function measure(desk, hostCount): Promise<Figure[]> {
  const remotes = Array.from({length: hostCount}, () => createSandbox());
  for (const remote of remotes) desk.onDispose(() => remote.dispose());
  await startSshd(desk, remotes[0]);
  installBellboard(remotes[0]);
  const pids = Array.from({length: SESSIONS_EACH}, () => desk.run('sleep', ['3600']).pid);
  const sessions = remotes.map((remote) =>
    pids.map((pid, n) => fakeClaude(remote, {pid, project: `app-${n}`})),
  );
  const hosts = remotes.map(({home}, n) => [
    `host${n}`,
    {command: ['ssh', `host${n}`, 'env', `HOME=${home}`]},
  ]);
  desk.configure({hosts: Object.fromEntries(hosts)});

  const tmux = createTmux(desk);
  const board = await tmux.open([process.execPath, CLI]);
  const nextWrite = listenToPane(desk, tmux);
  const isComplete = async () => (await desk.status()).sessions.length === hostCount * SESSIONS_EACH;
  await waitFor(isComplete, board.screen, 120_000);

  const latencyMs = await medianOf(ROUNDS, async (round) => {
    const session = sessions[round % hostCount][round % SESSIONS_EACH];
    await pause(50);
    const shown = nextWrite('approval');
    const startMs = performance.now();
    session.setStatus('waiting', {waitingFor: 'permission prompt'});
    await shown;
    const tookMs = performance.now() - startMs;
    session.setStatus('idle');
    await board.waitForNoText('approval');
    return tookMs;
  });

  const {pid} = JSON.parse(desk.read(`${desk.state}/sidecar/claim.json`)).value.process;
  const sshMb = (await childrenOf(desk, pid)).reduce((sum, child) => sum + usageOf(child).rssMb, 0);
  const load = `${hostCount} × ${SESSIONS_EACH} remote sessions`;
  return [
    {name: `${load}: a change to the screen`, value: latencyMs, unit: 'ms', atMost: 100},
    {name: `${load}: the sidecar`, value: usageOf(pid).rssMb, unit: 'MB', atMost: 100},
    {name: `${load}: ssh processes`, value: sshMb, unit: 'MB', note: 'shared pages counted in each'},
  ];
}

const hostsCase: Case = async () => [
  ...(await inSandbox({sidecar: true}, (desk) => measure(desk, 1))),
  ...(await inSandbox({sidecar: true}, (desk) => measure(desk, 20))),
];

export default hostsCase;
