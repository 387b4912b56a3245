// The real Pi in a sandbox, against the scripted API.
//
//   const pi = await preparePi(sandbox);
//   await sandbox.bellboard(['setup', '--yes']);
//   const session = await pi.start(createTmux(sandbox));
//   await session.prompt([pi.shell('touch a'), 'All done.']);
//   await session.pane.waitForText('Run this command?');
import path from 'node:path';
import {call, startChatApi} from './chat-api.ts';
import {NODE_22, programPath} from './programs.ts';
import {openAgent, projectFolder} from './terminal.ts';

// The footer names the model once a prompt can be sent.
export const READY = /\bm1\s*$/m;

// Pi has no permission prompts or questions of its own. Users add them with an extension like this one.
const DIALOGS = `export default function (pi) {
  pi.on('tool_call', async ({toolName, input}, ctx) => {
    if (toolName !== 'bash' || !input.command.includes('touch')) return;
    if (!(await ctx.ui.confirm('Run this command?', input.command))) return {block: true, reason: 'The user said no.'};
  });
  pi.registerTool({
    name: 'question',
    label: 'Question',
    description: 'Ask the user.',
    parameters: {type: 'object', properties: {question: {type: 'string'}, labels: {type: 'array', items: {type: 'string'}}}},
    async execute(_id, {question, labels}, _signal, _onUpdate, ctx) {
      return {content: [{type: 'text', text: 'The user chose ' + (await ctx.ui.select(question, labels))}]};
    },
  });
}
`;

const piCommand = () => [NODE_22, programPath('@earendil-works/pi-coding-agent/dist/bundle/cli.js')];

/**
 * Prepares Pi and puts it on the sandbox's PATH. It installs no plugin of ours. `settings` are added to Pi's own.
 * With `dialogs`, an extension asks before a command that holds `touch`, and adds a `question` tool.
 */
export async function preparePi(sandbox, {settings = {}, dialogs = true} = {}) {
  const api = await startChatApi(sandbox);
  const home = path.join(sandbox.home, '.pi/agent');
  const [node, cli] = piCommand();
  const env = {PI_OFFLINE: '1'};
  const cost = {input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0};
  const models = [{id: 'm1', contextWindow: 100_000, maxTokens: 4000, cost}];
  sandbox.write(path.join(sandbox.bin, 'pi'), `#!/bin/sh\nexec '${node}' '${cli}' "$@"\n`, 0o755);
  sandbox.write(path.join(home, 'models.json'), {
    providers: {mock: {baseUrl: api.url, api: 'openai-completions', apiKey: 'made-up-key', models}},
  });
  sandbox.write(path.join(home, 'settings.json'), {
    defaultProvider: 'mock',
    defaultModel: 'm1',
    compaction: {keepRecentTokens: 10},
    ...settings,
  });
  if (dialogs) sandbox.write(path.join(home, 'extensions/dialogs.js'), DIALOGS);

  return {
    api,
    home,
    env,
    /** Starts a session in a new tmux session, in the folder `project` under the home, and waits for its prompt. */
    start: (tmux, {args = [], env: extra = {}, ...options}: any = {}) =>
      openAgent(sandbox, tmux, {
        api,
        command: [node, cli, ...args],
        env: {...env, ...extra},
        ready: READY,
        ...options,
      }),
    /** Runs `pi -p` on these steps. */
    exec: (steps, args = []) =>
      sandbox.run(node, [cli, ...args, '-p', `please ${api.script(steps)}`], {
        cwd: projectFolder(sandbox),
        env,
        stdin: 'ignore',
      }),
    /** A step that runs a command. */
    shell: (command) => call('bash', {command}),
    /** A step that asks the user to choose one of these labels. */
    question: (question, labels) => call('question', {question, labels}),
  };
}
