import fs from 'node:fs';
import path from 'node:path';
import {BUSY, codexBinary, prepareCodex, READY} from '../../support/codex.ts';
import {pass} from '../../support/messages-api.ts';
import {call, command, failure, say} from '../../support/responses-api.ts';
import type {Driver} from '../driver.ts';

const after = (gate, step) => () => pass(gate).then(() => step);

export async function driveCodex(sandbox): Promise<Driver> {
  const codex = await prepareCodex(sandbox);
  fs.symlinkSync(codexBinary(), path.join(sandbox.bin, 'codex'));
  const config = sandbox
    .read('.codex/config.toml')
    .replace('stream_max_retries = 0', 'stream_max_retries = 1');
  sandbox.write('.codex/config.toml', `${config}\n[features]\ndefault_mode_request_user_input = true\n`);
  return {
    id: 'codex',
    model: 'gpt-6-sol',
    api: codex.api,
    recordedUsage: ['turn', 'compaction'],
    keepsSubagentDialog: true,
    start: (tmux) => codex.start(tmux, {width: 120}),
    exec: codex.exec,
    script: codex.script,
    holdCompaction: (gate) => codex.api.next(after(gate, say('A summary.'))),
    async fork(user) {
      await user.submit('/fork');
      await user.pane.waitForText('Fork created');
    },
    steps: {
      say: (text, gate) => after(gate, say(text)),
      after,
      shell: command,
      question(question, labels) {
        const options = labels.map((label) => ({label, description: 'One way'}));
        return call('request_user_input', {questions: [{id: 'choice', header: 'Choice', question, options}]});
      },
      subagent: (steps) =>
        call(
          'spawn_agent',
          {task_name: 'helper', message: codex.script(steps), fork_turns: 'none'},
          'collaboration',
        ),
      failure: (message) => failure(400, {message}),
      failOnceBefore: (step) => [failure(500, {message: 'Try again.'}), step],
    },
    screen: {
      ready: READY,
      busy: new RegExp(BUSY),
      permission: /Would you like to/,
      question: /enter to submit/,
    },
    interruptKeys: ['Escape'],
    commands: {newConversation: '/new', exit: '/quit'},
  };
}
