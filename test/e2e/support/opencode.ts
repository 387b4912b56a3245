// The real OpenCode 1 or 2 in a sandbox, against the scripted API.
//
//   const opencode = await prepareOpenCode(sandbox, {version: 2});
//   await sandbox.bellboard(['setup', '--yes']);
//   const session = await opencode.start(createTmux(sandbox));
//   await session.prompt([opencode.shell('touch a'), 'All done.']);
//   await session.pane.waitForText('Permission required');
import fs from 'node:fs';
import path from 'node:path';
import {call, startChatApi} from './chat-api.ts';
import {freePort} from './ports.ts';
import {programPath} from './programs.ts';
import {openAgent, projectFolder} from './terminal.ts';

const SERVICE_FILE = '.local/state/opencode/service.json';
// The composer names the model once a prompt can be sent.
export const READY = /Scripted model/;

const openCodeBinary = (version) =>
  programPath(`${version === 1 ? 'opencode' : '@opencode/cli'}-linux-${process.arch}`, 'bin/opencode');

const configFor = (url) => ({
  model: 'mock/m1',
  enabled_providers: ['mock'],
  autoupdate: false,
  share: 'disabled',
  permission: {bash: 'ask', edit: 'ask'},
  provider: {
    mock: {
      npm: '@ai-sdk/openai-compatible',
      options: {baseURL: url, apiKey: 'made-up-key'},
      models: {
        m1: {
          name: 'Scripted model',
          limit: {context: 100_000, output: 4000},
          cost: {input: 3, output: 15, cache_read: 0.3},
        },
      },
    },
  },
});

/** Prepares OpenCode and puts it on the sandbox's PATH. It installs no plugin. `config` is added to `opencode.json`. */
export async function prepareOpenCode(sandbox, {version = 2, config = {}} = {}) {
  const api = await startChatApi(sandbox);
  const home = path.join(sandbox.home, '.config/opencode');
  const binary = openCodeBinary(version);
  const env = {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  };
  fs.rmSync(path.join(sandbox.bin, 'opencode'), {force: true});
  fs.symlinkSync(binary, path.join(sandbox.bin, 'opencode'));
  sandbox.write(path.join(home, 'opencode.json'), {...configFor(api.url), ...config});
  // Every version 2 service would otherwise listen on the same port.
  if (version === 2) sandbox.write(path.join(home, 'service.json'), {port: await freePort()});

  /** The process of version 2's shared service, which outlives its terminals. */
  const servicePid = () => JSON.parse(sandbox.read(SERVICE_FILE)).pid;
  sandbox.onDispose(() => {
    try {
      if (sandbox.read(`/proc/${servicePid()}/environ`).includes(`HOME=${sandbox.home}\0`))
        process.kill(servicePid(), 'SIGKILL');
    } catch {
      // It never started, or has ended.
    }
  });

  return {
    api,
    home,
    env,
    servicePid,
    /** Starts a terminal in a new tmux session, in the folder `project` under the home, and waits for its prompt. */
    start: (tmux, {args = [], env: extra = {}, ...options}: any = {}) =>
      openAgent(sandbox, tmux, {
        api,
        command: [binary, ...args],
        env: {...env, ...extra},
        ready: READY,
        ...options,
      }),
    /** Runs `opencode run` on these steps. */
    exec: (steps, args = []) =>
      sandbox.run(binary, ['run', ...args, `please ${api.script(steps)}`], {
        cwd: projectFolder(sandbox),
        env,
        stdin: 'ignore',
      }),
    /** A step that runs a command, which needs permission. */
    shell: (command) => call(version === 1 ? 'bash' : 'shell', {command, description: 'Run a command'}),
    /** A step that asks the user to choose one of these labels. */
    question: (question, labels) =>
      call('question', {
        questions: [
          {question, header: 'Choice', options: labels.map((label) => ({label, description: label}))},
        ],
      }),
    /** A step that starts a subagent, which the API answers with these steps. */
    subagent: (steps) =>
      call(version === 1 ? 'task' : 'subagent', {
        description: 'Look around',
        prompt: `look ${api.script(steps)}`,
        [version === 1 ? 'subagent_type' : 'agent']: 'general',
      }),
  };
}
