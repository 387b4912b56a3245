import {expect, onTestFinished, test} from 'vitest';
import {readBoard} from '../../src/sessions/board.ts';
import {watchConversation} from '../../src/sessions/conversation.ts';
import {CLI} from '../support/sandbox.ts';
import {enterSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {prepareClaude} from './support/claude.ts';
import {prepareCodex} from './support/codex.ts';
import {call, createGate} from './support/messages-api.ts';
import {held, say} from './support/responses-api.ts';

const QUESTION = 'Two tests still FAIL. Shall I fix them?';
const MESSAGE = `Here is what I **found**.\n\n${QUESTION}`;

test("Claude Code's turn shows on the board as it happens, and /rename names its row", async () => {
  const sandbox = enterSandbox();
  const tmux = createTmux(sandbox);
  const claude = await prepareClaude(sandbox, {settings: {permissions: {defaultMode: 'acceptEdits'}}});
  await sandbox.bellboard(['setup', '--yes'], {reject: true});
  const session = await claude.start(tmux);
  const board = await tmux.open([process.execPath, CLI], {width: 140, height: 30});
  const gate = createGate();
  const write = call('Write', {file_path: `${session.cwd}/cart.ts`, content: 'a\nb\n'});
  await session.prompt([{...write, after: gate}, MESSAGE], 'Why so slow?');
  await session.waitForState('working', ({detail}) => detail.startsWith('Why so slow?'));
  gate.open();
  expect(await session.waitForState('done')).toMatchObject({
    detail: QUESTION,
    permissionMode: 'accept edits',
  });
  await board.waitForText('cart.ts +2 -0');
  await board.waitForText('Here is what I found.');
  await board.waitForText('1 done');

  await session.submit('/rename Fast checkout');
  await session.waitForState('done', ({label}) => label === 'Fast checkout');
  await session.submit('/clear');
  await board.waitForText('The conversation was cleared');
  expect(await board.screen()).not.toContain('cart.ts');
});

test("Codex's conversation and row go on through two rewinds, and /rename names the row", async () => {
  const sandbox = enterSandbox({sidecar: true});
  const tmux = createTmux(sandbox);
  const codex = await prepareCodex(sandbox);
  await sandbox.bellboard(['setup', '--yes'], {reject: true});
  const session = await codex.start(tmux);
  const reply = held(say(MESSAGE));
  const first = await session.prompt([reply.step]);
  await session.waitForState('working', ({detail}) => detail === first);
  reply.release();
  expect(await session.waitForState('done')).toMatchObject({detail: QUESTION, permissionMode: 'read only'});

  let messages;
  const watch = watchConversation(readBoard().sessions[0], 10, (result: any) => {
    messages = result.items.filter(({kind}) => kind === 'message').map(({text}) => text);
  });
  onTestFinished(() => watch.stop());
  const kept = [MESSAGE];
  const waitForMessages = (wanted) =>
    waitFor(
      () => messages.join() === wanted.join(),
      async () => `${JSON.stringify(messages)}\n${await session.pane.screen()}`,
    );
  for (const answer of ['Right.', 'Right again.']) {
    const wrong = await session.prompt([say('Wrong.')]);
    await waitForMessages([...kept, 'Wrong.']);
    // The terminal may not have drawn the turn yet, and Esc during a turn would interrupt it.
    await session.pane.waitForText('Wrong.');
    await session.pane.waitForNoText('esc to interrupt');
    await session.pane.press('Escape');
    await session.pane.waitForText(/esc again/i);
    await session.pane.press('Escape');
    await session.pane.waitForText('↵ rewind');
    await session.pane.press('Enter');
    await session.pane.waitForNoText('Wrong.');
    await waitForMessages(kept);
    await session.waitForState('idle');
    await session.pane.waitForText(wrong);
    await session.pane.press('C-u');
    await session.prompt([say(answer)]);
    kept.push(answer);
    await waitForMessages(kept);
    await session.waitForState('done', ({detail}) => detail === answer);
  }

  await session.submit('/rename Fast checkout');
  await session.waitForState('done', ({label}) => label === 'Fast checkout');
});
