import {once} from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import {createInterface} from 'node:readline';
import {expect, onTestFinished, test, vi} from 'vitest';
import {pluginAgent} from '../../../src/agents/opencode/config-dirs.ts';
import {findSocketPath} from '../../../src/agents/opencode/conversation.ts';
import {readDatabase} from '../../../src/agents/opencode/database.ts';
import {serveConversations} from '../../../src/agents/opencode/plugin/conversations.ts';
import {USAGE_LOG_FOLDER} from '../../../src/agents/opencode/usage/recorder.ts';
import {logStoredReplies} from '../../../src/agents/opencode/usage/stored-replies.ts';
import {launcherFile} from '../../../src/store/launcher.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';

// Node 20 has no SQLite. The end-to-end tests run the queries on a real database.
vi.mock('../../../src/agents/opencode/database.ts', {spy: true});

/** A database with one reply in each of three sessions. `onRead` runs whenever replies are read. */
function prepare(onRead: () => void) {
  const sandbox = enterSandbox();
  sandbox.write(launcherFile(), '');
  sandbox.write(pluginAgent.pluginFile(sandbox.home), '');
  const query: any = (sql, sessionId) => {
    if (!sql.includes('tokens')) return [{id: 'a'}, {id: 'b'}, {id: 'c'}];
    onRead();
    return [{id: `reply-${sessionId}`, tokens: '{}'}];
  };
  vi.mocked(readDatabase).mockImplementation((read) => read(query, 1));
  return sandbox;
}

test("OpenCode's own work runs between the reads of two sessions", async () => {
  const steps: string[] = [];
  const sandbox = prepare(() => {
    steps.push('read');
    setTimeout(() => steps.push('draw'));
  });
  await logStoredReplies(sandbox.home);
  await waitFor(() => steps.at(-1) === 'draw');
  expect(steps).toEqual(['read', 'draw', 'read', 'draw', 'read', 'draw']);
  const folder = path.join(sandbox.state, USAGE_LOG_FOLDER);
  const log = fs.readdirSync(folder).map((name) => sandbox.read(path.join(folder, name)));
  expect(log.join().match(/reply-\w/g)).toEqual(['reply-a', 'reply-b', 'reply-c']);
});

test('an uninstall ends the reading, and nothing more is written', async () => {
  const sandbox = prepare(() => fs.rmSync(launcherFile()));
  await logStoredReplies(sandbox.home);
  expect(fs.existsSync(path.join(sandbox.state, 'usage'))).toBe(false);
});

test("OpenCode's own work runs between the pages of a long closed conversation", async () => {
  enterSandbox().write(launcherFile(), '');
  const ids = Array.from({length: 130}, (_, index) => String(index));
  const steps: string[] = [];
  const query: any = (sql, id, count, skip = 0) => {
    if (sql.includes('FROM session ')) return [{directory: '/', atMs: 0}];
    if (sql.includes('FROM part ')) return [{data: JSON.stringify({type: 'text', text: id})}];
    steps.push('read');
    setTimeout(() => steps.push('draw'));
    return ids.slice(skip, skip + count).map((each) => ({id: each, data: '{"role":"assistant"}'}));
  };
  vi.mocked(readDatabase).mockImplementation((read) => read(query, 1));
  const server = serveConversations({majorVersion: 1} as any, () => '');
  onTestFinished(() => server.stop());
  server.listen();

  const socket = net.connect(findSocketPath(process.pid));
  socket.write(`${JSON.stringify({conversationId: 'a', turnCount: 200})}\n`);
  const [line] = await once(createInterface(socket), 'line');
  expect(JSON.parse(line).items.map(({text}) => text)).toEqual(ids.toReversed());
  expect(steps.slice(0, 3)).toEqual(['read', 'draw', 'read']);
});
