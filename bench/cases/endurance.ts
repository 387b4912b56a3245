// What the built board and sidecar hold after 100,000 events, beside what they held after 1,000 and after 50,000.
import fs from 'node:fs';
import path from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import {V8_FLAGS} from '../../src/store/sidecar/lifecycle.ts';
import {readText} from '../../src/system/files.ts';
import {stateFiles} from '../../test/faults/support.ts';
import {CLI, ROOT} from '../../test/support/sandbox.ts';
import {recordAlerts} from '../../test/support/sidecar.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {waitFor} from '../../test/support/wait.ts';
import {type Case, inSandbox} from '../kit.ts';
import {usageOf} from '../process.ts';
import {createTraffic, EVENTS_PER_ROUND} from '../traffic.ts';

const ROUNDS = 100_000 / EVENTS_PER_ROUND;
const PROBED_NODE = ['--require', path.join(ROOT, 'bench/heap-probe.cjs')];
/** Longer than an answer outlives its request. */
const SETTLING_MS = 8000;
/** Longer than a mark outlives its session. */
const CLEARING_S = 65;

async function holdingsOf(sandbox, pid) {
  const report = path.join(sandbox.env.TMPDIR, `heap-${pid}`);
  process.kill(pid, 'SIGUSR2');
  const {heapMb, codeMb} = JSON.parse(await waitFor(() => readText(report)));
  fs.rmSync(report);
  return {heapMb, codeMb, openFiles: usageOf(pid).openFiles};
}

/** The state folder, but for the usage history and the capped log. */
function stateOf(sandbox) {
  const files = stateFiles(sandbox).filter(
    (file) => !/^(usage|log\.)/.test(path.relative(sandbox.state, file)),
  );
  const sizes = files.map((file) => fs.statSync(file, {throwIfNoEntry: false})?.size ?? 0);
  return {files: files.length, kb: sizes.reduce((sum, size) => sum + size, 0) / 1024};
}

async function endure(sandbox) {
  const alerts = recordAlerts(sandbox);
  const round = createTraffic(sandbox);
  const sidecar = sandbox.run(process.execPath, [
    ...PROBED_NODE,
    ...V8_FLAGS,
    path.join(ROOT, 'dist/sidecar.cjs'),
  ]);
  const board = await createTmux(sandbox).open([process.execPath, ...PROBED_NODE, CLI]);
  await board.waitForText('project-9');
  const take = async () => ({
    board: await holdingsOf(sandbox, await board.pid()),
    sidecar: await holdingsOf(sandbox, sidecar.pid),
    state: stateOf(sandbox),
  });

  await round(1);
  await pause(SETTLING_MS);
  const early = await take();
  for (let number = 2; number <= ROUNDS / 2; number++) await round(number);
  await pause(SETTLING_MS);
  const halfway = await take();
  for (let number = ROUNDS / 2 + 1; number <= ROUNDS; number++) await round(number);
  await pause(SETTLING_MS);
  for (let second = 0; second < CLEARING_S && stateOf(sandbox).files > early.state.files; second++)
    await pause(1000);
  const late = await take();

  function growth(name, part, key, unit, atMost?) {
    const [first, middle, last] = [early, halfway, late].map((taken) => Number(taken[part][key].toFixed(1)));
    const note = `${first} after 1,000 events, ${middle} after 50,000, ${last} after 100,000`;
    // A heap grows at first, while V8 compiles more code and the bounded caches fill.
    const [span, from] = part === 'state' ? ['100,000', first] : ['the last 50,000', middle];
    return {name: `Growth over ${span} events: ${name}`, value: last - from, unit, atMost, note};
  }
  return [
    growth("the board's heap", 'board', 'heapMb', 'MB', 0.3),
    growth("compiled code in the board's heap", 'board', 'codeMb', 'MB'),
    growth("the sidecar's heap", 'sidecar', 'heapMb', 'MB', 0.3),
    growth("the board's open files", 'board', 'openFiles', 'files', 0),
    growth("the sidecar's open files", 'sidecar', 'openFiles', 'files', 0),
    growth('the state folder', 'state', 'files', 'files', 0),
    growth('the state folder', 'state', 'kb', 'KB', 0),
    {
      name: 'Alerts sent meanwhile',
      value: alerts.all().length,
      unit: 'alerts',
      note: `${2 * ROUNDS} sessions came and went, ${ROUNDS} requests were answered`,
    },
  ];
}

function setEnv(variables) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, variables);
}

const measure: Case = () =>
  inSandbox({}, (sandbox) => {
    const own = {...process.env};
    sandbox.onDispose(() => setEnv(own));
    setEnv(sandbox.env);
    return endure(sandbox);
  });

export default measure;
