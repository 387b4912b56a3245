import {expect, test} from 'vitest';
import {readBoard} from '../../src/sessions/board.ts';
import {sendAnswer} from '../../src/approvals/answers.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {HOOK} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';
import {preloading, SILENT} from './support.ts';

// A kill at a random time nearly always lands in Node's start. This one lands at each change to the disk in turn.
const DIE_AT_STEP = `
  let left = Number(process.env.STEP);
  for (const name of ['writeFileSync', 'linkSync', 'renameSync', 'unlinkSync']) {
    const real = fs[name];
    fs[name] = (file, ...rest) => {
      if (String(file).includes('cache') || left-- > 0) return real(file, ...rest);
      if (name === 'writeFileSync') real(file, rest[0].slice(0, rest[0].length / 2));
      process.kill(process.pid, 'SIGKILL');
    };
  }`;

test('a hook that is killed at any step leaves the old state or the new, and holds up no other', async () => {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  await claude.stop('start');
  let [known, kills] = ['start', 0];

  for (let step = 0; step === kills; step++) {
    const {failed, stdout} = await sandbox.run(process.execPath, [HOOK, 'claude'], {
      input: JSON.stringify(claude.payload('Stop', {last_assistant_message: `killed ${step}`})),
      env: {...claude.hookEnv, ...preloading(sandbox, DIE_AT_STEP), STEP: String(step)},
    });
    if (failed) kills++;
    expect(stdout).toBe('');
    expect(readBoard().sessions).toMatchObject([
      {state: 'done', detail: expect.toBeOneOf([known, `killed ${step}`])},
    ]);

    known = `next ${step}`;
    expect(await claude.hook('Stop', {last_assistant_message: known})).toMatchObject(SILENT);
    expect(readBoard().sessions).toMatchObject([{detail: known}]);
  }
  expect(kills).toBeGreaterThan(3);
});

test('a waiting hook that is killed decides nothing, and its request stays, for the terminal', async () => {
  const sandbox = enterSandbox();
  const {waiting, decision} = await fakeClaude(sandbox).ask();
  waiting.kill('SIGKILL');
  expect(await decision).toBeUndefined();

  const [{state, label, requests}] = readBoard().sessions;
  expect([state, requests]).toMatchObject(['approval', [{summary: 'npm test', status: 'terminal-only'}]]);
  expect(sendAnswer(label, requests[0], {decision: 'allow'}, 'board')).toBe('refused');
});
