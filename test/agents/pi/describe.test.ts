import fs from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import {expect, test} from 'vitest';
import {describeDialog} from '../../../src/agents/pi/plugin/describe.ts';
import {enterSandbox} from '../../support/scratch.ts';

function listWriteFlags(sandbox, file) {
  const running: any = [{toolName: 'write', args: {path: file, content: 'TOKEN=abc'}}];
  const {context} = describeDialog(
    {kind: 'confirm', title: 'Write it?'},
    running,
    path.join(sandbox.home, 'proj'),
  );
  return context.warnings.map(({flag}) => flag);
}

test('a file URL is the file that Pi writes', () => {
  const sandbox = enterSandbox();
  const url = pathToFileURL(path.join(sandbox.home, 'notes.txt')).href;
  expect(listWriteFlags(sandbox, url)).toContain('outside-project');
});

// Windows drops "link/.." from every path.
test.skipIf(process.platform === 'win32')('a path with "link/.." is the file that Pi writes', () => {
  const sandbox = enterSandbox();
  fs.symlinkSync(path.dirname(sandbox.write('proj/a/b/x', '')), path.join(sandbox.home, 'proj/link'));
  expect(listWriteFlags(sandbox, 'link/../../notes.txt')).toContain('outside-project');
});
