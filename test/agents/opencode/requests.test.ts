import fs from 'node:fs';
import path from 'node:path';
import {beforeEach, describe, expect, test, vi} from 'vitest';
import {listFamily} from '../../../src/agents/opencode/model/sessions.ts';
import {describeDialog} from '../../../src/agents/opencode/plugin/describe.ts';
import {createRequests} from '../../../src/agents/opencode/plugin/requests.ts';
import {answerFits, requestSchema} from '../../../src/core/request.ts';
import {paint} from '../../../src/core/terminal-text/line.ts';
import {requestLines} from '../../../src/tui/view/request-body.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {replay} from './replay.ts';

let sandbox;
beforeEach(() => {
  sandbox = enterSandbox();
  sandbox.write('proj/a.txt', 'one\ntwo\nthree\ntwo\n');
  sandbox.write('proj/b.txt', 'old\n');
  sandbox.write('proj/d.txt', 'a\n    one\n    two\n');
});

const shown = (request) =>
  requestLines(request, 200)
    .slice(0, 100)
    .map((line) => paint(line, 'none').replaceAll(sandbox.home, '~'));

/** The recorded scenario just before its first answer. */
function openDialogs(version, scenario) {
  const client: any = {
    majorVersion: version,
    answerPermission: vi.fn(),
    answerQuestions: vi.fn(),
    dismiss: vi.fn(),
  };
  const requests = createRequests(client);
  let [family, isAnswered]: any[] = [[], false];
  replay(
    version,
    scenario,
    ({sessions, root, event}) => {
      isAnswered ||= event.type === 'dialogClosed';
      if (!isAnswered) family = structuredClone(listFamily(sessions, root));
    },
    sandbox.home,
  );
  const list = () => requests.list(family).map((request) => requestSchema.parse(request));
  return {client, family, list, answer: ({id}, answer) => requests.answer(family, id, answer)};
}

describe.each([1, 2])('OpenCode %i', (version) => {
  const duration = version === 1 ? 'until OpenCode restarts' : 'permanently, in this project';

  test('a command is whole, with its folder, and "always" says how long it lasts', async () => {
    const {client, list, answer} = openDialogs(version, 'permission');
    const [request] = list();
    expect(shown(request)).toEqual([
      "! Runs in sub, not in the project's root.",
      '$ touch x && echo hi | cat',
      'description: Make a file',
    ]);
    expect(request.offers).toEqual([
      {kind: 'rule', text: `Allow command \`touch *\`, \`echo *\`, \`cat *\` ${duration}`},
    ]);
    expect(request.denialNote).toBe('A denial without a message ends the turn.');
    await answer(request, {decision: 'allow', offers: []});
    await answer(request, {decision: 'allow', offers: [0]});
    await answer({id: 'another'}, {decision: 'allow'});
    expect(client.answerPermission.mock.calls.map((call) => call[2])).toEqual(['once', 'always']);
  });

  test('a command that differs from its announced call is shown as it will run, or left to the terminal', () => {
    const {family, list} = openDialogs(version, 'permission');
    for (const call of family[0].turn.calls.values()) call.input.command = 'echo hi';
    expect(list()).toMatchObject([
      version === 1
        ? {status: 'open', body: {command: 'touch x && echo hi | cat'}}
        : {status: 'terminal-only', body: {type: 'input'}},
    ]);
  });

  test.each([
    [{filePath: 'b.txt', content: 'new\n'}, 'open'],
    [{filePath: 'a.txt', content: 'new\n'}, 'terminal-only'],
    [{filePath: 'b.txt', content: 'other\n'}, 'terminal-only'],
  ])('a write of b.txt that was announced as %j is %s', (input, status) => {
    const dialog: any = {
      kind: 'permission',
      id: 'p',
      callId: 'c',
      action: 'edit',
      resources: ['b.txt'],
      alwaysPatterns: [],
      diff: '--- b.txt\n+++ b.txt\n@@ -1,1 +1,1 @@\n-old\n+new\n',
    };
    const {whyNot} = describeDialog(dialog, {tool: 'write', input}, sandbox.home, version);
    expect(whyNot ? 'terminal-only' : 'open').toBe(status);
  });

  test('a command whose call is unknown is left to the terminal, and gets a new id once it is known', () => {
    const {family, list} = openDialogs(version, 'permission');
    const {turn} = family[0];
    family[0].turn = undefined;
    const [partial] = list();
    expect(partial.status).toBe('terminal-only');
    family[0].turn = turn;
    expect(list()).toMatchObject([{status: 'open', id: expect.not.stringMatching(partial.id)}]);
  });

  test('a denial names the other requests that it denies, and the subagent that it ends', () => {
    expect(openDialogs(version, 'denied').list()[0].denialNote).toMatch(
      /^A denial also denies the other request\b.*ends the turn/,
    );
    expect(openDialogs(version, 'subagent').list()).toMatchObject([
      {subagent: 'general', summary: 'touch c', denialNote: 'A denial without a message ends the subagent.'},
    ]);
  });

  test('an edit shows every place, and "always" is a change of mode', () => {
    const [request] = openDialogs(version, 'edit').list();
    expect(shown(request)).toEqual([
      '! This changes 2 places in the file.',
      'a.txt',
      '1   one',
      '2 - two',
      '2 + 2',
      '3   three',
      '4 - two',
      '4 + 2',
    ]);
    expect(request.offers).toEqual([{kind: 'mode', text: `Allow every edit ${duration}`}]);
  });

  test('an edit is not allowed once its file has changed, which OpenCode would undo', async () => {
    const {client, list, answer} = openDialogs(version, 'changed');
    const [first] = list();
    fs.appendFileSync(path.join(sandbox.home, 'proj/d.txt'), 'newer\n');
    await answer(first, {decision: 'allow'});
    await answer(first, {decision: 'allow'});
    expect(client.answerPermission).not.toHaveBeenCalled();
    const [second] = list();
    expect(second.context.warnings.map(({flag}) => flag)).toEqual(['changed', 'overwrite']);
    await answer(second, {decision: 'allow'});
    expect(client.answerPermission).toHaveBeenCalledOnce();
  });

  test('a question has its options, and takes typed text only if OpenCode offers that', async () => {
    const {client, family, list, answer} = openDialogs(version, 'dismissed');
    const [request] = list();
    expect(request.body).toMatchObject({
      questions: [
        {text: 'Which ones?', header: 'Parts', multiple: true, options: [{label: 'A'}, {label: 'B'}]},
      ],
    });
    const typed: any = {decision: 'reply', replies: [['A', 'my own']]};
    expect(answerFits(request, typed)).toBe(true);
    await answer(request, typed);
    expect(client.answerQuestions).toHaveBeenCalledOnce();

    const [dialog] = family[0].dialogs.values();
    dialog.questions[0].takesText = false;
    expect(answerFits(describeDialog(dialog, undefined, sandbox.home, version), typed)).toBe(false);
  });
});

describe('other calls', () => {
  function ask(tool, input, fields = {}) {
    const dialog: any = {
      id: 'p',
      callId: 'c',
      kind: 'permission',
      action: 'edit',
      resources: [],
      alwaysPatterns: [],
      ...fields,
    };
    return describeDialog(dialog, {tool, input}, path.join(sandbox.home, 'proj'), 1);
  }

  test('a diff gets back the indentation that OpenCode cut off', () => {
    const diff = '--- d.txt\n+++ d.txt\n@@ -2,2 +2,2 @@\n one\n-two\n+2\n';
    expect(shown(ask('edit', {filePath: 'd.txt', oldString: 'two', newString: '2'}, {diff}))).toEqual([
      'd.txt',
      '2       one',
      '3 -     two',
      '3 +     2',
    ]);
  });

  test('a written file and a patch have the warnings of the other agents', () => {
    expect(shown(ask('write', {filePath: 'b.txt', content: 'new\n'}))).toEqual([
      '! This will overwrite b.txt, which has 1 line.',
      'b.txt',
      '1 - old',
      '1 + new',
    ]);
    expect(shown(ask('write', {path: 'opencode.json', content: '{}'}))[0]).toContain('sensitive file');
    const patchText = '*** Begin Patch\n*** Delete File: b.txt\n*** End Patch';
    expect(shown(ask('apply_patch', {patchText}))).toEqual([
      '! This will delete b.txt, which has 1 line.',
      'Delete b.txt',
      '1 - old',
    ]);
  });

  test('access to another folder shows the whole call that it may let run', () => {
    const access = {action: 'external_directory', resources: ['/srv/*'], alwaysPatterns: ['/srv/*']};
    const request = ask('bash', {command: 'make -C /srv'}, access);
    expect(shown(request)).toEqual([
      '! This asks for access to /srv/*, outside the project.',
      '$ make -C /srv',
    ]);
    expect(request.offers).toMatchObject([{kind: 'folder'}]);
  });

  test('any other tool shows all of its input, and a command inside it is left to the terminal', () => {
    expect(shown(ask('read', {filePath: '.env'}, {action: 'read'}))).toEqual([
      '! .env may contain secrets.',
      'filePath: .env',
    ]);
    const nested = ask('execute', {code: 'run()'}, {action: 'shell', resources: ['ls']});
    expect(shown(nested)).toEqual(['code: run()', 'permission: shell ls']);
    expect(nested.whyNot).toBeTruthy();
  });
});

// Windows drops "link/.." from every path.
test.skipIf(process.platform === 'win32').each([
  [1, ['outside-project']],
  [2, ['overwrite']],
])('a path with "link/.." is the file that OpenCode %i writes', (version, flags) => {
  const project = path.join(sandbox.home, 'proj');
  fs.symlinkSync(path.dirname(sandbox.write('far/deep/x', '')), path.join(project, 'link'));
  const dialog: any = {kind: 'permission', action: 'edit', resources: ['a.txt'], alwaysPatterns: []};
  const call: any = {tool: 'write', input: {path: `${project}/link/../a.txt`, content: 'new'}};
  expect(describeDialog(dialog, call, project, version).context.warnings.map(({flag}) => flag)).toEqual(
    flags,
  );
});

test.each([
  [1, 'bash', {command: 'ls', workdir: '~/sub'}, ['other-folder']],
  [2, 'shell', {command: 'ls', workdir: '~/sub'}, ['outside-project']],
  [1, 'write', {filePath: '~/c.txt', content: 'new'}, ['overwrite']],
  [2, 'write', {path: '~/c.txt', content: 'new'}, ['outside-project']],
  [2, 'write', {path: './~/c.txt', content: 'new'}, ['overwrite']],
  [2, 'write', {path: '~/../c.txt', content: 'new'}, ['outside-project']],
  [1, 'apply_patch', {patchText: '*** Add File: ~/c.txt\n+new'}, ['overwrite']],
  [2, 'patch', {patchText: '*** Add File: ~/c.txt\n+new'}, ['outside-project']],
])('"~" leads where OpenCode %i takes it in %s %j', (version, tool, input, flags) => {
  sandbox.write('proj/~/c.txt', 'old\n');
  const dialog: any = {kind: 'permission', action: tool, resources: [], alwaysPatterns: []};
  const {context} = describeDialog(dialog, {tool, input}, path.join(sandbox.home, 'proj'), version);
  expect(context.warnings.map(({flag}) => flag)).toEqual(flags);
});
