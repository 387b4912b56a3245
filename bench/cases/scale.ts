// Every command that looks at the sessions, and every view of the board, beside 10 and 1,000 sessions.
import {setTimeout as pause} from 'node:timers/promises';
import {CLI, HOOK} from '../../test/support/sandbox.ts';
import {sidecarOf} from '../../test/support/sidecar.ts';
import {aStatusInput} from '../../test/support/usage.ts';
import {type Case, compare, inSandbox, medianOf} from '../kit.ts';
import {createScreens, startSessions} from '../screen.ts';

const COUNTS = [10, 1000];
const ROUNDS = 3;

const COMMANDS = [
  'status',
  'status --json',
  'segment',
  'stream',
  'jump',
  'mute 1m --session 1',
  'unmute --session 1',
  'log',
  'usage',
  'doctor',
  'hosts',
];

/** The key that opens each view, and a text that it then shows. */
const VIEWS = {
  details: ['i', 'folder'],
  filter: ['/', 'keep'],
  keys: ['?', 'Requests'],
  log: ['l', 'Log'],
  usage: ['u', 'Usage'],
};

async function timeCommands(sandbox, session) {
  const bellboard = (words) => [process.execPath, CLI, ...words.split(' ')];
  const commands = {
    ...Object.fromEntries(COMMANDS.map((words) => [words, {command: bellboard(words)}])),
    statusline: {command: bellboard('statusline'), input: aStatusInput({})},
    hook: {
      command: [process.execPath, HOOK, 'claude'],
      input: JSON.stringify(session.payload('UserPromptSubmit', {prompt: 'Go on.'})),
      env: session.hookEnv,
    },
  };
  const times = await compare(sandbox, commands, {rounds: ROUNDS, warmUps: 1});
  return Object.entries<any>(times).map(([name, {cpuMs}]) => [`CPU of \`${name}\``, cpuMs]);
}

async function timeViews(sandbox) {
  const screens = await createScreens(sandbox);
  const open = (name) => screens.time(() => screens.open([process.execPath, CLI, name]), 'project-');
  const times = [];
  for (const name of ['popup', 'board']) {
    const launchMs = await medianOf(ROUNDS, () => open(name).finally(screens.close));
    times.push([`Launch of the ${name} to rows on screen`, launchMs]);
  }
  await open('board');
  await pause(1500);
  for (const [name, [key, text]] of Object.entries(VIEWS)) {
    const tookMs = await medianOf(ROUNDS, async () => {
      const openMs = await screens.time(() => screens.press(key), text);
      await screens.time(() => screens.press('Escape'), 'keys');
      return openMs;
    });
    times.push([`Key to the ${name} view`, tookMs]);
  }
  return times;
}

async function timeAll(sandbox, count) {
  const [session] = startSessions(sandbox, count);
  // `doctor` fails when no alert could arrive.
  sandbox.configure({alerts: {command: 'true'}});
  await sandbox.bellboard(['setup', '--yes']);
  await session.prompt();
  await sidecarOf(sandbox).waitForPid();
  return new Map([...(await timeCommands(sandbox, session)), ...(await timeViews(sandbox))]);
}

const measure: Case = async () => {
  const columns = [];
  for (const count of COUNTS)
    columns.push(await inSandbox({sidecar: true}, (sandbox) => timeAll(sandbox, count)));
  return [...columns.pop()].map(([name, value]) => ({
    name: `${name}, 1,000 sessions`,
    value,
    unit: 'ms',
    note: `with 10: ${columns.map((column) => Math.round(column.get(name))).join(', ')}`,
  }));
};

export default measure;
