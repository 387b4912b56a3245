import fs from 'node:fs';
import path from 'node:path';
import {claudeBinary, prepareClaude} from '../../support/claude.ts';
import {bash, call} from '../../support/messages-api.ts';
import {projectFolder} from '../../support/terminal.ts';
import type {Driver} from '../driver.ts';

export async function driveClaude(sandbox): Promise<Driver> {
  const claude = await prepareClaude(sandbox);
  const {api} = claude;
  const script = (steps) => `please ${api.script(steps)}`;
  fs.symlinkSync(claudeBinary(), path.join(sandbox.bin, 'claude'));
  claude.env.CLAUDE_CODE_MAX_RETRIES = '1';
  return {
    id: 'claude',
    model: 'claude-opus-5-6',
    api,
    env: claude.env,
    recordedUsage: ['turn'],
    start: (tmux) => claude.start(tmux, {width: 120}),
    exec: (steps) =>
      sandbox.run(claudeBinary(), ['-p', script(steps)], {cwd: projectFolder(sandbox), stdin: 'ignore'}),
    script,
    holdCompaction: (gate) => void (api.compaction.after = gate),
    async fork(user) {
      await user.submit('/branch');
      await user.pane.waitForText(/Branched/);
    },
    steps: {
      say: (text, gate) => ({text, stall: gate}),
      after: (gate, step: object) => ({...step, after: gate}),
      shell: bash,
      question(question, labels) {
        const options = labels.map((label) => ({label, description: 'One way'}));
        return call('AskUserQuestion', {
          questions: [{question, header: 'Choice', multiSelect: false, options}],
        });
      },
      subagent: (steps) => call('Agent', {description: 'Look around', prompt: script(steps)}),
      failure: (message) => ({error: {status: 400, type: 'invalid_request_error', message}}),
      failOnceBefore(step) {
        const tries = [{error: {status: 500, type: 'api_error', message: 'Try again.'}}];
        return [() => tries.shift() ?? step];
      },
    },
    screen: {
      ready: /for shortcuts/,
      busy: /esc to interrupt/,
      permission: /Do you want to proceed\?/,
      question: /enter to select/i,
    },
    interruptKeys: ['Escape'],
    commands: {newConversation: '/clear', exit: '/exit'},
  };
}
