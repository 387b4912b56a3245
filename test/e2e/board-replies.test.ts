// The popup's keys on the real Codex, checked by what the scripted API receives.
import {expect, onTestFinished, test} from 'vitest';
import {pressAfterReading} from '../support/board.ts';
import {freeze, sidecarOf} from '../support/sidecar.ts';
import {createTmux} from '../support/tmux.ts';
import {waitFor} from '../support/wait.ts';
import {openDesk} from './codex/desk.ts';
import {BUSY} from './support/codex.ts';
import {stall} from './support/responses-api.ts';

test('the popup replies and stops, keeps a refused text, and closes only once it has the receipt', async () => {
  const {sandbox, codex, tmux} = await openDesk();
  onTestFinished(() => sandbox.dispose());
  await tmux.open(['cat'], {session: 'here'});
  await sandbox.bellboard(['setup', '--yes', '--tmux'], {env: {TMUX: `${tmux.socket},0,0`}});
  await sandbox.bellboard(['config', 'set', 'replies.enabled', 'true'], {reject: true});
  const session = await codex.start(tmux);
  const outer = createTmux(sandbox, 'outer');
  const terminal = await outer.open(['TMUX=', 'tmux', '-u', '-S', tmux.socket, 'attach', '-t', 'here']);

  async function type(text) {
    await terminal.type(text);
    await terminal.waitForText(`${text}█`);
  }

  await terminal.waitForText('[here]');
  await terminal.press('M-z');
  await terminal.waitForText('> reply');
  await pressAfterReading(terminal, '>');
  await terminal.waitForText('Reply to proj');
  await type('/model');
  await terminal.press('Enter');
  await terminal.waitForText(/refused[^]*> edit draft/);
  await pressAfterReading(terminal, '>');
  await terminal.waitForText('> /model█');

  const prompt = 'typed\npasted 日本語\nlast';
  codex.api.script(prompt, [stall]);
  await terminal.press('C-u');
  await type('typed');
  await terminal.press('M-Enter');
  await outer.tmux('set-buffer', 'pasted 日本語\nlast');
  await outer.tmux('paste-buffer', '-p', '-t', terminal.id);
  await terminal.waitForText('last█');
  await terminal.press('Enter');
  await waitFor(() => codex.api.promptsWith(prompt).includes(prompt), terminal.screen);
  await terminal.waitForText(/Reply delivered[^]*ctrl-x stop/);

  await session.pane.waitForText(BUSY);
  await pressAfterReading(terminal, 'C-x');
  await terminal.waitForText('Stopped proj');
  await session.pane.waitForNoText(BUSY);

  await terminal.press('>');
  await terminal.waitForText('Reply to proj');
  await type('go on');
  // The sidecar delivers to Codex, so no receipt can come while it is paused.
  const sidecarPid = sidecarOf(sandbox).pid();
  await freeze(sidecarPid);
  try {
    await terminal.press('Enter');
    await terminal.waitForText('Sending the reply');
    await terminal.press('Escape');
    await terminal.waitForText('Closing once the agent confirms');
  } finally {
    process.kill(sidecarPid, 'SIGCONT');
  }
  await terminal.waitForNoText('┌');
  await waitFor(() => codex.api.received('go on'));
  expect(codex.api.promptsWith('go on').filter((text) => [prompt, '/model', 'go on'].includes(text))).toEqual(
    [prompt, 'go on'],
  );
});
