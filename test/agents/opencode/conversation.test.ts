import fs from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {serveConversations} from '../../../src/agents/opencode/plugin/conversations.ts';
import {createReport, defineProcessRecords} from '../../../src/agents/shared/plugin/report.ts';
import {watchConversation} from '../../../src/sessions/conversation.ts';
import {launcherFile} from '../../../src/store/launcher.ts';
import {processRef} from '../../../src/system/process/index.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';

const target = {
  id: 'opencode-1',
  host: null,
  agent: 'opencode',
  configDir: '/config',
  conversationId: 'ses_1',
};
const turn = (text) => [[{kind: 'message', text: `About ${text}.`}], [{kind: 'prompt', text}]];

// The longer name makes the path too long for a socket.
test.each([4, 100])(
  'a conversation comes from the plugin, follows it, and reaches no file, in a home of %i letters',
  async (length) => {
    const sandbox = enterSandbox({homeName: 'h'.repeat(length)});
    sandbox.write(launcherFile(), '');
    let messages: any = [...turn('otters'), ...turn('badgers')];
    const server = serveConversations({readMessages: async () => [...messages]} as any, () => '');
    onTestFinished(() => server.stop());
    let result;
    const watcher = watchConversation(target, 1, (latest) => (result = latest));
    onTestFinished(() => watcher.stop());
    expect(result.problem).toContain('Resume it');

    server.listen();
    const reports = [createReport({key: '1', cwd: '/', conversationId: 'ses_1'})];
    const record = {process: processRef(), configDir: '/config', terminal: {}, flags: [], writtenAtMs: 0};
    defineProcessRecords('opencode').write('1', {...record, ending: null, reports, needs: {}});
    await waitFor(() => result.items);
    expect(result).toEqual({items: turn('otters').flat().toReversed(), hasEarlier: true});

    messages = turn('herons');
    server.notify('ses_1');
    await waitFor(() => result.items[0].text === 'herons');
    const files = fs
      .readdirSync(sandbox.state, {recursive: true, encoding: 'utf8'})
      .map((name) => path.join(sandbox.state, name));
    expect(
      files.filter((file) => fs.statSync(file).isFile() && /otters|herons/.test(sandbox.read(file))),
    ).toEqual([]);

    // The client rejects.
    messages = undefined;
    server.notify('ses_1');
    await waitFor(() => result.problem?.includes('did not give'));
  },
);
