// What a status bar pays for each line, beside a bare Node and the most used status line.
import fs from 'node:fs';
import {programPath} from '../../test/e2e/support/programs.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {sidecarOf} from '../../test/support/sidecar.ts';
import {BARE_NODE, type Case, compare, inSandbox, ratio} from '../kit.ts';
import {startSessions} from '../screen.ts';

const TRANSCRIPT_BYTES = 50 * 1024 * 1024;

const REPLY = {
  type: 'assistant',
  message: {
    model: 'claude-opus-5-6',
    content: [{type: 'text', text: 'word '.repeat(400)}],
    usage: {input_tokens: 9},
  },
};

const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    const sessions = startSessions(sandbox, 10);
    for (const session of sessions) {
      await session.prompt();
      session.append(REPLY);
    }
    await sessions[1].stop();
    sessions[2].setStatus('waiting', {waitingFor: 'permission prompt'});
    const [{transcript, payload}] = sessions;
    const commands = {
      node: BARE_NODE,
      ours: {command: [process.execPath, CLI, 'segment']},
      peer: {
        command: [process.execPath, programPath('ccstatusline', 'dist/ccstatusline.js')],
        input: JSON.stringify(payload('Status', {model: {id: 'claude-opus-5-6', display_name: 'Opus'}})),
      },
    };

    async function figures(name) {
      const {node, ours, peer} = await compare(sandbox, commands, {rounds: 7, warmUps: 1});
      return [
        ratio(name, ours.cpuMs, 'node -e 0', node.cpuMs, 1.6),
        ratio(name, ours.cpuMs, 'ccstatusline', peer.cpuMs, 0.25),
      ];
    }

    await sidecarOf(sandbox).waitForPid();
    const small = await figures('CPU of `segment`, 10 sessions');
    const line = fs.readFileSync(transcript, 'utf8');
    fs.appendFileSync(transcript, line.repeat(TRANSCRIPT_BYTES / line.length));
    const large = await figures('The same, beside a 50 MB transcript');

    // Any call starts the sidecar again, so only the first pays this.
    sandbox.env.BELLBOARD_NO_SIDECAR = '1';
    process.kill(sidecarOf(sandbox).pid(), 'SIGTERM');
    const alone = await figures('The same, with no sidecar running');
    return [...small, ...large, ...alone];
  });

export default measure;
