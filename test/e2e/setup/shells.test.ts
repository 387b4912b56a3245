import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {fakeClaude} from '../../support/fake-claude.ts';
import {DATA, registeredCommand} from '../../support/install.ts';
import {useSandbox} from '../../support/scratch.ts';
import {createTmux} from '../../support/tmux.ts';

const SHELLS = {
  bash: ['bash', '--rcfile', 'completions'],
  zsh: ['zsh', '-d'],
  fish: ['fish', '--no-config', '--init-command', 'source completions'],
};

test.each(Object.entries(SHELLS))(
  '%s completes commands, words, flags and settings',
  async (shell, command) => {
    const sandbox = useSandbox();
    sandbox.write('completions', `${(await sandbox.bellboard(['completions', shell])).stdout}\necho loaded`);
    sandbox.write('.zshrc', 'autoload -U compinit; compinit -u -D; source ./completions');
    sandbox.write(path.join(sandbox.bin, 'bellboard'), '', 0o755);
    const pane = await createTmux(sandbox).open(command);
    await pane.waitForText('loaded');
    await pane.type('bellboard conf\tuns\tpriv\t');
    await pane.waitForText('bellboard config unset privacy');
    await pane.press('C-u');
    await pane.type('bellboard segm\t--form\tway\t');
    await pane.waitForText(/bellboard segment --format[ =]waybar/);
  },
);

test("the hook's command works in each shell that an agent may use, and is silent once bellboard is gone", async () => {
  const sandbox = useSandbox({homeName: "o'brien $x"});
  const session = fakeClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  const stop = (shell) =>
    sandbox.run(shell, ['-c', registeredCommand(sandbox)], {
      input: JSON.stringify(session.payload('Stop', {last_assistant_message: `From ${shell}.`})),
      env: session.hookEnv,
    });
  for (const shell of Object.keys(SHELLS)) {
    session.setStatus('idle');
    await stop(shell);
    expect(
      fs
        .readdirSync(path.join(sandbox.state, 'sessions/claude'))
        .map((name) => sandbox.read(path.join(sandbox.state, 'sessions/claude', name)))
        .join(),
    ).toContain(`From ${shell}.`);
  }
  fs.rmSync(path.join(sandbox.home, DATA), {recursive: true});
  for (const shell of Object.keys(SHELLS))
    expect(await stop(shell)).toMatchObject({exitCode: 0, stdout: '', stderr: ''});
});
