import fs from 'node:fs';
import path from 'node:path';
import {stateWaiter, waitFor} from '../../support/wait.ts';

/** Makes the folder `project` under the sandbox's home, and gives its path. */
export function projectFolder(sandbox, project = 'proj') {
  const cwd = path.resolve(sandbox.home, project);
  fs.mkdirSync(cwd, {recursive: true});
  return cwd;
}

/** Types a line and sends it. Enter waits for the echo, or it would count as part of a paste. */
export async function submitLine(pane, text, timeoutMs?) {
  const count = async () => (await pane.screen()).split(text).length;
  const before = await count();
  await pane.type(text);
  await waitFor(async () => (await count()) > before, pane.screen, timeoutMs);
  await pane.press('Enter');
  return text;
}

/** Starts an agent that talks to the Chat Completions API in a new tmux session, and waits until it shows `ready`. */
export async function openAgent(sandbox, tmux, {api, command, ready, project, ...options}: any) {
  const cwd = projectFolder(sandbox, project);
  const pane = await tmux.open(command, {width: 120, height: 40, cwd, ...options});
  await waitFor(async () => ready.test(await pane.screen()), pane.screen, 90_000);
  const pid = await pane.pid();

  const submit = (text) => submitLine(pane, text);
  const row = async () => (await sandbox.status()).sessions.find((session) => session.pid === pid);
  return {
    pane,
    pid,
    cwd,
    submit,
    /** Sends a prompt that the API answers with these steps. */
    prompt: (steps, text = 'please') => submit(`${text} ${api.script(steps)}`),
    /** Its row in `status --json`. */
    row,
    waitForState: stateWaiter(
      row,
      async () => `pid ${pid} in ${JSON.stringify(await sandbox.status())}\n${await pane.screen()}`,
    ),
  };
}
