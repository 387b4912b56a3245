import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {useSandbox} from '../../support/scratch.ts';

const FOLDER = '.config/opencode';
const ENTRY = '"./plugins/bellboard/tui.js"';

function readAll(folder) {
  const names = fs.readdirSync(folder, {recursive: true, encoding: 'utf8'}).toSorted();
  const read = (file) => (fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8') : null);
  return names.map((name) => [name, read(path.join(folder, name))]);
}

test.each([
  ['no settings of the terminal', {'opencode.json': '{}'}],
  [
    'settings with comments, and other plugins',
    {
      'tui.json': '{"plugin": ["one"]} // mine\n',
      'tui.jsonc': '{\r\n\t// Mine\r\n\t"plugin": [\r\n\t\t["two", {"a": 1}], /* last */\r\n\t],\r\n}\r\n',
      'cli.json': '// mine\n{"plugins": ["three"]}',
      'plugins/mine.js': '',
    },
  ],
])('with %s, uninstall restores the same bytes', async (_, files) => {
  const sandbox = useSandbox();
  for (const [name, text] of Object.entries(files)) sandbox.write(`${FOLDER}/${name}`, text);
  const before = readAll(path.join(sandbox.home, FOLDER));
  await sandbox.bellboard(['setup', '--yes'], {reject: true});
  expect(sandbox.read(`${FOLDER}/tui.jsonc`)).toContain(ENTRY);
  expect(sandbox.read(`${FOLDER}/plugins/bellboard/tui.js`)).toContain('plugin-opencode.cjs');
  await sandbox.bellboard(['uninstall', '--yes'], {reject: true});
  expect(readAll(path.join(sandbox.home, FOLDER))).toEqual(before);
});

test('XDG_CONFIG_HOME is followed, and an entry that was copied to another file is removed too', async () => {
  const sandbox = useSandbox();
  const options = {env: {XDG_CONFIG_HOME: path.join(sandbox.home, 'xdg')}, reject: true};
  sandbox.write('xdg/opencode/opencode.json', '{}');
  await sandbox.bellboard(['setup', '--yes'], options);
  sandbox.write('xdg/opencode/cli.json', `{\n  // mine\n  "plugins": ["one", ${ENTRY}]\n}\n`);
  await sandbox.bellboard(['uninstall', '--yes'], options);
  expect(sandbox.read('xdg/opencode/cli.json')).toBe('{\n  // mine\n  "plugins": ["one"]\n}\n');
  expect(fs.readdirSync(path.join(sandbox.home, 'xdg/opencode')).toSorted()).toEqual([
    'cli.json',
    'opencode.json',
  ]);
});
