import fs from 'node:fs';
import path from 'node:path';
import {expect, test, vi} from 'vitest';
import {pluginAgent} from '../../../src/agents/opencode/config-dirs.ts';
import {readDatabase} from '../../../src/agents/opencode/database.ts';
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
