import fs from 'node:fs';
import path from 'node:path';
import {stateWaiter, waitFor} from '../../support/wait.ts';
import {startMessagesApi} from './messages-api.ts';
import {programPath} from './programs.ts';

const MADE_UP_KEY = 'sk-ant-made-up-key-for-bellboard-tests';

export const claudeBinary = () => programPath(`@anthropic-ai/claude-code-linux-${process.arch}`, 'claude');

/**
 * Prepares the real Claude Code in the sandbox, against a scripted API. It installs no hooks: run
 * `sandbox.bellboard(['setup', '--yes'])` after this for that. `settings` become Claude Code's own settings.
 */
export async function prepareClaude(sandbox, {settings = {}, configDir = '.claude'} = {}) {
  const api = await startMessagesApi(sandbox);
  const home = path.resolve(sandbox.home, configDir);
  const env = {
    CLAUDE_CONFIG_DIR: home,
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    ANTHROPIC_BASE_URL: api.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
  };
  sandbox.write(path.join(home, 'settings.json'), {permissions: {defaultMode: 'default'}, ...settings});
  sandbox.write(path.join(home, '.claude.json'), {
    hasCompletedOnboarding: true,
    hasSeenAutoDefaultNudge: true,
    hasSeenAutoDefaultNotice: true,
    customApiKeyResponses: {approved: [MADE_UP_KEY.slice(-20)], rejected: []},
    // Trust covers the folders below it.
    projects: {[sandbox.root]: {hasTrustDialogAccepted: true}},
  });

  /** Starts a session in a new tmux session, in the folder `project` under the home, and waits for its prompt. */
  async function start(tmux, {project = 'proj', args = [], env: extra = {}, ...pane}: any = {}) {
    const cwd = path.resolve(sandbox.home, project);
    fs.mkdirSync(cwd, {recursive: true});
    const terminal = await tmux.open([claudeBinary(), ...args], {
      height: 40,
      cwd,
      env: {...env, ...extra},
      ...pane,
    });
    const pid = await terminal.pid();
    const statusFile = path.join(home, 'sessions', `${pid}.json`);
    await waitFor(
      () => fs.existsSync(statusFile) && sandbox.read(statusFile).includes('"status"'),
      terminal.screen,
    );
    await terminal.waitForText('❯');

    /** Types a line and sends it. Enter waits for the echo, or it would count as part of a paste. */
    async function submit(text) {
      await terminal.type(text);
      await terminal.waitForText(text.replace(/^!/, ''));
      await terminal.press('Enter');
    }

    /** A dialog ignores keys in its first moments, so a key is pressed again when it had no effect. */
    async function pressUntil(key, isDone) {
      for (let presses = 1; ; presses++) {
        await terminal.press(...[key].flat());
        try {
          return await waitFor(async () => isDone(await terminal.screen()), terminal.screen, 1000 * presses);
        } catch (error) {
          if (presses === 6) throw error;
        }
      }
    }

    const row = async () => (await sandbox.status()).sessions.find((session) => session.pid === pid);
    return {
      pane: terminal,
      pid,
      cwd,
      statusFile,
      submit,
      pressUntil,
      /** Takes the first choice of the dialog that shows this text, in the terminal. */
      async answerDialog(text) {
        await terminal.waitForText(text);
        const stamp = () => /"statusUpdatedAt":\d+/.exec(sandbox.read(statusFile))?.[0];
        const opened = await waitFor(() => sandbox.read(statusFile).includes('"waiting"') && stamp());
        await pressUntil('Enter', (screen) => !screen.includes(text) || (stamp() ?? opened) !== opened);
      },
      /** Sends a prompt that the API answers with these steps. */
      prompt: (steps, text = 'please') => submit(`${text} ${api.script(steps)}`),
      /** Its row in `status --json`. */
      row,
      waitForState: stateWaiter(
        row,
        async () => `${JSON.stringify(await row(), null, 1)}\n${await terminal.screen()}`,
      ),
    };
  }

  return {api, home, env, start};
}
