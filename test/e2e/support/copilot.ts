// The real Copilot CLI in a sandbox, against the scripted API.
//
//   const copilot = await prepareCopilot(sandbox);
//   const session = await copilot.start(createTmux(sandbox));
//   await session.prompt([copilot.shell('touch a'), 'All done.']);
//   await session.pane.waitForText('Do you want to');
import fs from 'node:fs';
import path from 'node:path';
import {call, startChatApi} from './chat-api.ts';
import {programPath} from './programs.ts';
import {openAgent, projectFolder} from './terminal.ts';

// The footer lists the keys once a prompt can be sent.
export const READY = /\/ commands/;

const copilotBinary = () => programPath(`@github/copilot-linux-${process.arch}`, 'copilot');

/** Prepares Copilot CLI and puts it on the sandbox's PATH. `config` is added to its `config.json`. */
export async function prepareCopilot(sandbox, {config = {}} = {}) {
  const api = await startChatApi(sandbox);
  const home = path.join(sandbox.home, '.copilot');
  const binary = copilotBinary();
  const env = {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_MODEL: 'm1',
    COPILOT_PROVIDER_BASE_URL: api.url,
    COPILOT_PROVIDER_API_KEY: 'made-up-key',
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '100000',
    COPILOT_PROVIDER_MAX_OUTPUT_TOKENS: '4000',
  };
  fs.symlinkSync(binary, path.join(sandbox.bin, 'copilot'));
  // Trust covers the folders below it.
  sandbox.write(path.join(home, 'config.json'), {trustedFolders: [sandbox.root], ...config});

  return {
    api,
    home,
    env,
    /** Starts a session in a new tmux session, in the folder `project` under the home, and waits for its prompt. */
    start: (tmux, {args = [], env: extra = {}, ...options}: any = {}) =>
      openAgent(sandbox, tmux, {
        api,
        command: [binary, ...args],
        env: {...env, ...extra},
        ready: READY,
        ...options,
      }),
    /** Runs `copilot -p` on these steps. */
    exec: (steps, args = []) =>
      sandbox.run(binary, [...args, '-p', `please ${api.script(steps)}`], {
        cwd: projectFolder(sandbox),
        env,
        stdin: 'ignore',
      }),
    /** A step that runs a command. `touch` needs permission, and `echo` does not. */
    shell: (command) => call('bash', {command, description: 'Run a command'}),
    /** A step that asks the user to choose one of these labels. */
    question: (message, labels) =>
      call('ask_user', {
        message,
        requestedSchema: {
          properties: {choice: {type: 'string', title: 'Choice', enum: labels}},
          required: ['choice'],
        },
      }),
    /** A step that starts a subagent, which the API answers with these steps. */
    subagent: (steps) =>
      call('task', {
        name: 'look',
        description: 'Look around',
        prompt: `look ${api.script(steps)}`,
        agent_type: 'general-purpose',
        mode: 'sync',
      }),
  };
}
