import {execFileSync} from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import {beforeEach, describe, expect, test} from 'vitest';
import {describeRequest} from '../../../src/agents/claude/requests/describe.ts';
import {describe as describeCodex, withContext} from '../../../src/agents/codex/requests/describe.ts';
import {paint} from '../../../src/core/terminal-text/line.ts';
import {requestLines} from '../../../src/tui/view/request-body.ts';
import {aRequest} from '../../support/builders.ts';
import {enterSandbox} from '../../support/scratch.ts';

// Wine makes no symbolic links, and Windows lets only some users make them.
const hasLinks = process.platform !== 'win32';

let sandbox, project;
const at = (name) => path.join(project, name);
const numbered = (count) => Array.from({length: count}, (_, index) => `line ${index + 1}\n`).join('');

beforeEach(() => {
  sandbox = enterSandbox();
  project = path.join(sandbox.home, 'proj');
  sandbox.write('proj/a.txt', numbered(20));
  sandbox.write('proj/sub/b.txt', 'b\n');
  sandbox.write('other/c.txt', 'c\n');
  const links = {
    notes: '../other/c.txt',
    dir: path.join(sandbox.home, 'other'),
    dangling: '../gone',
    near: 'a.txt',
  };
  if (!hasLinks) return;
  for (const [name, target] of Object.entries({...links, loop: 'loop'})) fs.symlinkSync(target, at(name));
});

/** What the board shows, with the home folder as `~`, and `/` between folders. */
const shown = (description) =>
  requestLines(aRequest(description), 200)
    .slice(0, 100)
    .map((line) => paint(line, 'none').replaceAll(sandbox.home, '~').replaceAll(path.sep, '/'));
const warnings = (lines) => lines.filter((line) => line.startsWith('! '));

function claude(tool, input, asker = {}) {
  const configDir = path.join(sandbox.home, '.claude');
  const session = {project, cwd: project, pid: process.pid, configDir, suggestions: [], ...asker};
  return shown(describeRequest(tool, input, session).described);
}
const write = (name) => claude('Write', {file_path: at(name), content: 'new\n'});
const edit = (name, old_string, new_string, replace_all = false) =>
  claude('Edit', {file_path: at(name), old_string, new_string, replace_all});
const codex = (...lines) => {
  const command = ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');
  return shown(withContext(describeCodex('apply_patch', {command}), project));
};

describe('paths', () => {
  test.runIf(hasLinks).each([
    ['notes', '! notes leads through a symbolic link to ~/other/c.txt, outside the project.'],
    [
      'dir/new/d.txt',
      '! dir/new/d.txt leads through a symbolic link to ~/other/new/d.txt, outside the project.',
    ],
    ['dangling', '! dangling leads through a symbolic link to ~/gone, outside the project.'],
    ['near', '! near leads through a symbolic link to a.txt.'],
    ['loop', '! This will overwrite loop, which could not be read.'],
  ])('writing the link %s warns', (name, warning) => expect(write(name)[0]).toBe(warning));

  test.each([
    ['../proj-two/x', '! ~/proj-two/x is outside the project.'],
    ['.env.local', '! .env.local may contain secrets.'],
    ['deploy/prod.env', '! deploy/prod.env may contain secrets.'],
    ['config/secrets.yml', '! config/secrets.yml may contain secrets.'],
    ['.git/hooks/pre-push', '! .git/hooks/pre-push is a sensitive file: it can change what runs later.'],
  ])('writing %s warns', (name, warning) => expect(write(name)[0]).toBe(warning));

  test.runIf(hasLinks)(
    'a new file in the project has no warning, even when the project is behind a link',
    () => {
      fs.symlinkSync(project, path.join(sandbox.home, 'alias'));
      project = path.join(sandbox.home, 'alias');
      expect(write('..new')).toEqual(['..new', '1 + new']);
      expect(claude('Bash', {command: 'touch x'}, {cwd: fs.realpathSync(project)})).toEqual(['$ touch x']);
    },
  );

  test.runIf(hasLinks)('a pipe, a device, a binary file and a huge file are named, and not read', () => {
    execFileSync('mkfifo', [at('pipe')]);
    fs.symlinkSync('/dev/zero', at('device'));
    sandbox.write('proj/binary', Buffer.from([1, 0, 2]));
    fs.truncateSync(sandbox.write('proj/huge', ''), 5e9);
    expect(['pipe', 'device', 'binary', 'huge'].map((name) => warnings(write(name)).at(-1))).toEqual([
      '! This will overwrite pipe, which is not a regular file.',
      '! This will overwrite /dev/zero, which is not a regular file.',
      '! This will overwrite binary, a binary file of 3 bytes.',
      '! This will overwrite huge, which is too large to show (5000.0 MB).',
    ]);
    expect(edit('pipe', 'a', 'b').slice(1)).toEqual(['pipe', '- a', '+ b']);
    expect(codex('*** Delete File: pipe')[0]).toContain('not a regular file');
  });

  test('a search is checked by its folder and by its pattern', () => {
    const [folder, warning] = hasLinks
      ? ['dir', 'symbolic link to ~/other']
      : ['../other', '~/other is outside'];
    expect(claude('Grep', {pattern: 'x', path: at(folder)})[0]).toContain(warning);
    expect(claude('Glob', {pattern: '../other/**/*.txt'})[0]).toBe('! ~/other is outside the project.');
    expect(warnings(claude('Glob', {pattern: 'sub/*'}))).toEqual([]);
  });

  test.runIf(hasLinks).each([
    ['echo hi >> notes', 'notes leads through'],
    ['python edit.py "notes"', 'notes leads through'],
    ['rm dir/../secret', 'link to ~/secret'],
    ['cat <<EOF > dangling\nhi\nEOF', 'dangling leads through'],
  ])('the command %j warns of a link', (command, text) => {
    expect(warnings(claude('Bash', {command})).join()).toContain(text);
  });

  test.each([
    ['cd sub && rm ../../x', '~/x is outside'],
    ['(cd sub && make); rm ../x', '~/x is outside'],
    ['sed -i -e s/a/b/ .git/config', '.git/config is a sensitive file'],
    ['grep -A 3 -e x ../y', '~/y is outside'],
    ['FOO=1 sudo tee $HOME/.zshrc', '~/.zshrc is a sensitive file'],
  ])('the command %j warns', (command, text) => {
    expect(warnings(claude('Bash', {command})).join()).toContain(text);
  });

  test.each([
    'npm test 2>&1 >/dev/null | tail -3',
    '/usr/bin/env node x.js /api/users',
    "sed -n '/a/,/b/p' a.txt; grep /etc near",
    'git commit -m "rm /etc/x > ../y" # > /z',
    "cat > x <<'EOF'\nrm /etc/x\nEOF",
    'cd sub && rm ../a.txt',
    'grep -rn -A 3 /api/users sub',
    "sed -e '/a/d' -e '/b/d' a.txt; awk -F : '/x/' a.txt",
    'sed -n 1,20p .claude/settings.json',
  ])('the command %j has no warning', (command) => expect(warnings(claude('Bash', {command}))).toEqual([]));

  test('a command names its folder, the sandbox, and the rule that asks', () => {
    sandbox.write('proj/.claude/settings.json', {permissions: {ask: ['Bash(npm *)', 'Bash(git push:*)']}});
    const input = {command: 'ls && git push', dangerouslyDisableSandbox: true};
    expect(claude('Bash', input, {cwd: at(hasLinks ? 'dir' : '../other')})).toEqual([
      '! Runs outside the sandbox.',
      '! Runs in ~/other, outside the project.',
      '$ ls && git push',
      'The rule Bash(git push:*) in .claude/settings.json says to ask.',
    ]);
  });
});

test('replace_all shows every place', () => {
  const lines = edit('a.txt', 'line 2', 'two', true);
  expect(lines[0]).toBe('! This changes 2 places in the file.');
  expect(lines.filter((line) => /\+|┄/.test(line))).toEqual([' 2 + two', '┄┄┄', '20 + two0']);
});

test('an edit that cannot be placed is shown as the agent gave it', () => {
  const placed = '! This change could not be placed in a.txt, so it is shown without line numbers.';
  expect(edit('a.txt', 'absent', 'x', true)).toEqual([
    placed,
    'a.txt',
    '- absent',
    '+ x',
    'replace_all: true',
  ]);
  expect(edit('a.txt', 'line', 'x')[0]).toBe(placed);
});

test('an edit follows Claude Code in line endings, deleted lines and dollar signs', () => {
  sandbox.write('proj/crlf', 'a\r\nb\r\nc\r\n');
  expect(edit('crlf', 'a\nb', '$&')).toEqual(['crlf', '1 - a', '2 - b', '1 + $&', '2   c']);
  expect(edit('crlf', 'b', '')).toEqual(['crlf', '1   a', '2 - b', '2   c']);
});

test('a notebook edit is a diff of its cell', () => {
  const notebook_path = sandbox.write('proj/n.ipynb', {cells: [{id: 'c1', source: ['a\n', 'b']}]});
  const cell = (input) =>
    claude('NotebookEdit', {notebook_path, cell_id: 'c1', new_source: 'a\nc', ...input});
  expect(cell({})).toEqual(['n.ipynb: replace cell c1', '1   a', '2 - b', '2 + c']);
  expect(cell({cell_id: 'cell-0', edit_mode: 'delete'}).slice(2)).toEqual(['1 - a', '2 - b']);
  expect(cell({cell_id: 'absent'})).toContain('new_source: a');
});

test("a patch's path drops `..` before any link is followed", () => {
  expect(codex('*** Add File: dir/../a.txt', '+x').slice(0, 2)).toEqual([
    '! This will overwrite a.txt, which has 20 lines.',
    'Overwrite a.txt',
  ]);
});

test("in Codex's patch, `~` is a folder in the project", () => {
  expect(codex('*** Add File: ~/other/c.txt', '+x')).toEqual(['Add ~/other/c.txt', '1 + x']);
});

test("a patch's hunk is placed after its anchor, and a hunk of new lines at the end", () => {
  sandbox.write('proj/twice', 'one\nx\ntwo\nx\n');
  expect(codex('*** Update File: twice', '@@ two', '-x', '+y', '@@', '+z').slice(-3)).toEqual([
    '4 - x',
    '4 + y',
    '5 + z',
  ]);
});

test.each([
  [['*** Update File: a.txt', '@@', '-absent', '+x']],
  [['*** Delete File: a.txt', '*** Something New: x']],
  [['*** Delete File: a.txt', '*** Add File: a.txt', '+x']],
])('the patch %j is shown as it was written, with its warnings', (patch) => {
  const lines = codex(...patch);
  expect(lines).toEqual(expect.arrayContaining(patch));
  expect(lines[0]).toMatch(/^! .*a\.txt/);
});

test('a CRLF file shows only the lines that change, and any change of its line endings', () => {
  sandbox.write('proj/crlf', 'a\r\nb\r\n');
  const overwrite = (content) => claude('Write', {file_path: 'crlf', content}).slice(2);
  const diff = ['1   a', '2 - b', '2 + B'];
  expect(overwrite('a\r\nB\r\n')).toEqual(diff);
  expect(overwrite('a\nB\n')).toEqual(['┄┄┄ Line endings change from CRLF to LF.', ...diff]);
  expect(overwrite('a\r\nb\n')).toContain('2 - b‹U+000D›');
  expect(codex('*** Update File: crlf', '@@', ' a', '-b', '+B').slice(1)).toEqual(diff);
});

test('an empty file is called empty', () => {
  sandbox.write('proj/empty', '');
  expect(write('empty')[0]).toBe('! This will overwrite empty, which is empty.');
});

test('a worktree that Claude Code has entered is the project', () => {
  const cwd = at('.claude/worktrees/feat');
  const note = 'In the worktree feat.';
  expect(claude('Bash', {command: 'npm test'}, {cwd})).toEqual(['$ npm test', note]);
  const save = (file_path) => claude('Write', {file_path, content: 'x'}, {cwd});
  expect(save(path.join(cwd, 'b.txt'))).toEqual(['b.txt', '1 + x', note]);
  expect(save(at('b.txt'))[0]).toMatch(/b\.txt is outside the project/);
});

test("a monitor's command is shown as a command, with its folder", () => {
  expect(claude('Monitor', {command: 'rm a.db', timeout_ms: 5000}, {cwd: at('sub')})).toEqual([
    "! Runs in sub, not in the project's root.",
    '$ rm a.db',
    'timeout_ms: 5000',
  ]);
});

test('a workflow shows the script in its file, or says where its steps are shown', () => {
  expect(claude('Workflow', {scriptPath: at('sub/b.txt')})).toEqual(['sub/b.txt', '1   b']);
  expect(claude('Workflow', {scriptPath: '../other/c.txt'})[0]).toMatch(/outside the project/);
  expect(claude('Workflow', {scriptPath: 'dir/../sub/b.txt'})).toEqual(['sub/b.txt', '1   b']);
  expect(claude('Workflow', {script: 'go()'})).toEqual(['script: go()']);
  for (const input of [{name: 'clean'}, {scriptPath: 'missing.js'}])
    expect(claude('Workflow', input).at(-1)).toBe("Only Claude Code's dialog shows what this workflow does.");
});

test('entering a worktree outside the project says so', () => {
  const other = path.join(sandbox.home, 'other');
  expect(claude('EnterWorktree', {path: other})).toEqual([
    '! ~/other is outside the project.',
    'path: ~/other',
  ]);
  expect(claude('EnterWorktree', {name: 'fix'}, {cwd: at('sub')})).toEqual(['name: fix']);
});
