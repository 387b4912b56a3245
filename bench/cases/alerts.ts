// A need's way to a real notification server, and what the sidecar costs at rest once it has been to work.
import {setTimeout as pause} from 'node:timers/promises';
import {startX11} from '../../test/e2e/support/x11.ts';
import {fakeClaude} from '../../test/support/fake-claude.ts';
import {sidecarOf} from '../../test/support/sidecar.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {waitFor} from '../../test/support/wait.ts';
import {readStat} from '../../src/system/process/linux.ts';
import {type Case, inSandbox, medianOf} from '../kit.ts';
import {usageOf} from '../process.ts';

const SESSIONS = 10;
/** V8 gives memory back in steps, the last about a minute after the work, which is when the window ends. */
const SETTLE_MS = 30_000;
const WINDOW_MS = 36_000;
const TICK_MS = 10;

async function startSessions(sandbox, x11) {
  const tmux = createTmux(sandbox);
  const sessions = [];
  for (let index = 0; index < SESSIONS; index++) {
    const pane = await tmux.open(['sleep', '3600']);
    const env = {TMUX: `${tmux.socket},1,0`, TMUX_PANE: pane.id};
    sessions.push(fakeClaude(sandbox, {project: `project-${index}`, pid: await pane.pid(), env}));
    await sessions[index].prompt();
  }
  await x11.xterm(['tmux', '-S', tmux.socket, 'attach']);
  await x11.xterm();
  return sessions;
}

/** From the agent's dialog, before its hook starts, until the bus has carried the banner to dunst. */
async function timeBanners(sandbox, x11, sessions) {
  let notifiedAtMs = 0;
  sandbox.run('dbus-monitor', ['member=Notify']).stdout.on('data', (text) => {
    if (String(text).includes('member=Notify')) notifiedAtMs ||= performance.now();
  });
  return medianOf(SESSIONS, async (round) => {
    await pause(200);
    notifiedAtMs = 0;
    const startMs = performance.now();
    const {waiting} = await sessions[round].ask();
    const tookMs = (await waitFor(() => notifiedAtMs)) - startMs;
    await x11.banners.waitForCount(1);
    waiting.kill();
    sessions[round].setStatus('busy');
    await x11.banners.waitForCount(0);
    return tookMs;
  });
}

/** From the start of `bellboard back`, until the hook that held a subagent's request has exited. */
function timeReleases(sandbox, sessions) {
  const readHolds = () => JSON.parse(sandbox.read(`${sandbox.state}/live/holds/current.json`)).value;
  return medianOf(3, async (round) => {
    await sandbox.bellboard(['away']);
    const subagent = {agent_id: 'a1', agent_type: 'Explore'};
    const {id, decision} = await sessions[round].ask('Bash', {command: 'npm test'}, subagent);
    await pause(1500 + round * 200);
    if (!readHolds().verdicts[id]) throw new Error('The request was not held.');
    const startMs = performance.now();
    await Promise.all([sandbox.bellboard(['back']), decision]);
    return performance.now() - startMs;
  });
}

/** The CPU time that the sidecar takes over one window, the programs that it runs included. */
async function cpuOverWindow(pid) {
  const cpuMs = () => usageOf(pid).cpuMs + (Number(readStat(pid)[13]) + Number(readStat(pid)[14])) * TICK_MS;
  const beforeMs = cpuMs();
  await pause(WINDOW_MS);
  return cpuMs() - beforeMs;
}

const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    const x11 = await startX11(sandbox);
    const sessions = await startSessions(sandbox, x11);
    const pid = await sidecarOf(sandbox).waitForPid();
    const bannerMs = await timeBanners(sandbox, x11, sessions);

    await pause(SETTLE_MS);
    const restingMs = await cpuOverWindow(pid);
    const {rssMb} = usageOf(pid);
    const releaseMs = await timeReleases(sandbox, sessions);

    const note = `${SESSIONS} sessions in tmux, after ${SESSIONS} alerts`;
    const resting = {value: (restingMs / WINDOW_MS) * 100, unit: '% of a core', atMost: 0.1, note};
    return [
      {
        name: 'Need to banner',
        value: bannerMs,
        unit: 'ms',
        atMost: 300,
        note: "dunst; with the hook's start",
      },
      {name: "Back at the desk, to a subagent's dialog", value: releaseMs, unit: 'ms', atMost: 1000},
      {name: 'Idle sidecar, memory', value: rssMb, unit: 'MB', atMost: 55, note},
      {name: 'Idle sidecar, CPU', ...resting},
    ];
  });

export default measure;
