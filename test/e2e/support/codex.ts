import fs from 'node:fs';
import path from 'node:path';
import {listChildren} from '../../support/processes.ts';
import {stateWaiter, waitFor} from '../../support/wait.ts';
import {programPath} from './programs.ts';
import {startResponsesApi} from './responses-api.ts';

const TARGET = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-musl`;
const REVIEW_DIALOG = 'Hooks need review';
/** What the terminal shows while a turn runs. */
export const BUSY = 'esc to interrupt';
// The footer names the model once the thread has started.
export const READY = /GPT-6-Sol.* · /;

export const codexBinary = () =>
  programPath(`@openai/codex-linux-${process.arch}`, `vendor/${TARGET}/bin/codex`);

export const configFor = (url) => `model = "gpt-6-sol"
model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
disable_paste_burst = true

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;

/**
 * Prepares the real Codex in the sandbox, against a scripted API. It installs no hooks: run
 * `sandbox.bellboard(['setup', '--yes'])` after this for that. Answers need the sandbox's `sidecar` option.
 */
export async function prepareCodex(sandbox) {
  const api = await startResponsesApi();
  const home = path.join(sandbox.home, '.codex');
  const configFile = sandbox.write('.codex/config.toml', configFor(api.url));
  sandbox.write('.codex/app-server-daemon/settings.json', {updater: {autoUpdateEnabled: false}});
  // With a package already in place, the daemon does not copy 400 MB for itself.
  const packages = path.join(home, 'packages/app-server-daemon');
  fs.mkdirSync(packages, {recursive: true});
  fs.symlinkSync(path.join(codexBinary(), '../..'), path.join(packages, 'current'));

  const daemonPid = () => JSON.parse(sandbox.read('.codex/app-server-daemon/daemon.pid')).pid;
  sandbox.onDispose(() => {
    api.close();
    // The sandbox ends the daemon, whose socket lies outside it.
    const link = path.join(home, 'app-server-control/app-server-control.sock');
    if (!fs.existsSync(link)) return;
    const socket = fs.realpathSync(link);
    for (const file of [socket, `${socket}.lock`]) fs.rmSync(file, {force: true});
  });

  function trustedFolder(project) {
    const cwd = path.resolve(sandbox.home, project);
    const table = `[projects.${JSON.stringify(cwd)}]`;
    fs.mkdirSync(cwd, {recursive: true});
    if (!sandbox.read(configFile).includes(table))
      fs.appendFileSync(configFile, `\n${table}\ntrust_level = "trusted"\n`);
    return cwd;
  }

  let prompts = 0;
  /** A prompt of its own that the API answers with these steps. */
  function script(steps) {
    const text = `please do job-${++prompts}.`;
    api.script(text, steps);
    return text;
  }

  /**
   * Starts a session in a new tmux session, in the folder `project` under the home, and waits for its prompt.
   * When Codex asks about new hooks, it answers as `trustHooks` says. With `inShell`, Ctrl-Z and `fg` work.
   */
  async function start(
    tmux,
    {project = 'proj', args = [], trustHooks = true, inShell = false, ...size}: any = {},
  ) {
    const cwd = trustedFolder(project);
    const command = [codexBinary(), ...args];
    const pane = await tmux.open(inShell ? ['bash', '--norc'] : command, {height: 40, cwd, ...size});
    if (inShell) await pane.type(`${command.join(' ')}\n`);
    const first = await pane.waitForText(new RegExp(`${REVIEW_DIALOG}|${READY.source}`));
    const panePid = await pane.pid();
    const pid = inShell ? listChildren(panePid)[0] : panePid;
    if (first.includes(REVIEW_DIALOG)) {
      const choice = trustHooks ? '2' : '3';
      await pressUntil(pane, choice, (screen) => !screen.includes('› 1.'));
      await pressUntil(pane, 'Enter', (screen) => !screen.includes(REVIEW_DIALOG));
      await pane.waitForText(READY);
    }

    // A row can tell of a turn's end before the terminal does, which until then refuses commands and mode keys.
    const waitForRest = () => pane.waitForNoText(BUSY);

    /** Types a line and sends it. */
    async function submit(text) {
      await waitForRest();
      await pane.type(text);
      await pane.waitForText(`› ${text}`);
      await pane.press('Enter');
      return text;
    }

    const row = async () => (await sandbox.status()).sessions.find((session) => session.pid === pid);
    return {
      pane,
      pid,
      cwd,
      submit,
      /** Sends a prompt that the API answers with these steps. */
      prompt: (steps) => submit(script(steps)),
      async enterPlanMode() {
        await waitForRest();
        await pane.press('BTab');
        await pane.waitForText('Plan mode');
      },
      /** Answers the approval dialog in the terminal. */
      async answer(key) {
        await pane.waitForText('Would you like to');
        await pane.press(key);
      },
      /** Its row in `status --json`. */
      row,
      waitForState: stateWaiter(
        row,
        async () => `pid ${pid} in ${JSON.stringify(await sandbox.status())}\n${await pane.screen()}`,
      ),
    };
  }

  /** Runs `codex exec` on these steps. */
  const exec = (steps) =>
    sandbox.run(codexBinary(), ['exec', '--skip-git-repo-check', script(steps)], {
      cwd: trustedFolder('proj'),
      stdin: 'ignore',
    });

  return {api, home, script, start, exec, daemonPid};
}

/** Codex drops keys that arrive while a start-up dialog is still opening. */
function pressUntil(pane, key, isDone) {
  return waitFor(async () => {
    if (isDone(await pane.screen())) return true;
    await pane.press(key);
    return false;
  }, pane.screen);
}

/** A `/compact` within a second of a turn's end counts as queued behind that turn, and keeps its result. */
export function waitPastQueue() {
  const startMs = Date.now();
  return waitFor(() => Date.now() > startMs + 1000);
}
