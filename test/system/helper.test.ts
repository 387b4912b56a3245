import fs from 'node:fs';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import * as z from 'zod/mini';
import {Helper, stopHelpers} from '../../src/system/helper.ts';
import {livenessOf, processRef} from '../../src/system/process/index.ts';
import {ROOT} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

const ECHO = 'while read -r line; do echo "$line"; done';
const HANG = 'exec sleep 600';

/** A helper that runs a shell script, and answers with numbers. `starts()` gives the pid of each start. */
function createHelper(script) {
  const sandbox = useSandbox();
  const file = sandbox.write('starts', '');
  const options = {program: '/bin/sh', args: ['-c', `echo $$ >> '${file}'; ${script}`], timeoutMs: 20_000};
  onTestFinished(stopHelpers);
  const starts = () => fs.readFileSync(file, 'utf8').split('\n').filter(Boolean).map(Number);
  return {sandbox, options, starts, helper: new Helper({...options, schema: z.number()})};
}

function useFakeClock() {
  vi.useFakeTimers({toFake: ['setTimeout', 'clearTimeout', 'performance']});
  onTestFinished(() => void vi.useRealTimers());
}

async function waitForEnd(pid) {
  vi.useRealTimers();
  await waitFor(() => livenessOf(processRef(pid)) === 'dead');
}

// The stand-ins are scripts for `sh`.
describe.skipIf(process.platform === 'win32')('a helper', () => {
  test('gives each question its own answer, from one process', async () => {
    const {helper, starts} = createHelper(ECHO);
    expect(await Promise.all(['1', '2', '1', '3'].map((line) => helper.ask(line)))).toEqual([1, 2, 1, 3]);
    expect(await helper.ask('4')).toBe(4);
    expect(starts()).toHaveLength(1);
  });

  test('ends when it is not needed, and starts again when it is', async () => {
    const {helper, starts} = createHelper(ECHO);
    useFakeClock();
    await helper.ask('1');
    vi.advanceTimersByTime(30_000);
    await waitForEnd(starts()[0]);
    expect(await helper.ask('2')).toBe(2);
  });

  test.each([
    ['ends', 'exit 1'],
    ['prints nonsense', `echo Loading; ${ECHO}`],
    ['prints an answer of another form', `echo '"one"'; ${ECHO}`],
    ['prints two answers', String.raw`read -r _; printf '1\n2\n'; ${ECHO}`],
    ['prints without end', String.raw`yes | tr -d '\n'`],
  ])('that %s gives no answer, and is started again only after a pause', async (_, script) => {
    const {helper, starts} = createHelper(script);
    useFakeClock();
    for (const line of ['1', '2', '3']) expect(await helper.ask(line)).toBeUndefined();
    expect(starts()).toHaveLength(1);
    vi.advanceTimersByTime(10_000);
    await helper.ask('4');
    expect(starts()).toHaveLength(2);
    await waitForEnd(starts()[0]);
  });

  test('that is not installed gives no answer', async () => {
    const {options} = createHelper('');
    expect(await new Helper({...options, program: '/no/such', schema: z.number()}).ask()).toBeUndefined();
  });

  test('that hangs gives no answer, and is ended', async () => {
    const {helper, starts} = createHelper(`read -r line; echo "$line"; ${HANG}`);
    useFakeClock();
    await helper.ask('1');
    const answer = helper.ask('2');
    await vi.advanceTimersByTimeAsync(20_000);
    expect(await answer).toBeUndefined();
    await waitForEnd(starts()[0]);
  });

  test('that hangs ends when the process that asked is killed', async () => {
    const {sandbox, options, starts} = createHelper(HANG);
    const {buildSync} = await import('esbuild');
    const contents = `import {Helper} from './src/system/helper.ts'; new Helper(${JSON.stringify(options)}).ask();`;
    const outfile = `${sandbox.home}/ask.cjs`;
    buildSync({stdin: {contents, resolveDir: ROOT}, bundle: true, platform: 'node', outfile});
    const parent = sandbox.run(process.execPath, [outfile]);
    await waitFor(() => starts().length === 1);
    expect(livenessOf(processRef(starts()[0]))).toBe('alive');
    parent.kill('SIGKILL');
    await waitForEnd(starts()[0]);
  });
});
