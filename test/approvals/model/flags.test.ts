import {expect, test} from 'vitest';
import {describeDialog as describeOpenCode} from '../../../src/agents/opencode/plugin/describe.ts';
import {describeDialog as describePi} from '../../../src/agents/pi/plugin/describe.ts';
import {listConditions} from '../../../src/alerts/model/conditions.ts';
import {findRiskMatches, isShortPlainCommand, listFlags} from '../../../src/approvals/model/flags.ts';
import {answerFits} from '../../../src/core/request.ts';
import {composePush} from '../../../src/device/phone/compose.ts';
import {shareBoard} from '../../../src/hosts/server/share.ts';
import {aBoard, aRequest, aSession} from '../../support/builders.ts';

const {settings} = aBoard();
const ELSEWHERE = {warnings: [{flag: 'other-folder', text: 'Runs in prod-data.'}]};
const waitingWith = (request) => aSession({state: 'approval', requests: [request]});

function overwriting(text, flag = 'overwrite') {
  const files = [{title: 'a', diff: [{sign: '-', line: 7, text}]}];
  const context = {warnings: [{flag, text: 'This will overwrite a.'}], files};
  return aRequest({tool: 'Write', summary: 'a', body: {type: 'file', path: '/p/a', content: ''}, context});
}

function push(request) {
  const board = aBoard({settings: {phone: {approvals: true, detail: 'requests'}}});
  const alert: any = {key: 'k', level: 'need', title: 'Title', body: '', session: waitingWith(request)};
  const {message, choices} = composePush(alert, request, board);
  return {message, buttons: choices.map(({label}) => label)};
}

test.each([
  [true, {}],
  [true, {fields: [{name: 'description', value: 'Tests'}], context: {warnings: []}}],
  [false, {context: ELSEWHERE}],
  [false, {command: 'rm -rf x'}],
  [false, {command: 'ls\nreboot', summary: 'ls reboot'}],
  [false, {command: 'ls\u200B'}],
  [false, {fields: [{name: 'run_in_background', value: 'true'}]}],
  [false, {body: {type: 'plan', plan: 'npm test'}}],
])('isShortPlainCommand is %s for %j', (expected, fields) => {
  expect(isShortPlainCommand(aRequest(fields), settings)).toBe(expected);
});

test('a match is placed in the command as it was written', () => {
  const command = 'echo   a \\\n  b\ngit\tpush \\\n   --force; rm -r x\napp --prod';
  const found = findRiskMatches(aRequest({command}), settings);
  expect(found.map(({start, end, line}) => [command.slice(start, end), line])).toEqual([
    ['git\tpush \\\n   --force', 3],
    ['rm -r', 4],
    ['--prod', 5],
  ]);
});

test('a command too long to search is flagged as such', () => {
  expect(listFlags(aRequest({command: `${'x '.repeat(200_000)}; rm -rf /`}), settings)).toEqual(['too-long']);
});

test('an answer cannot take two modes', () => {
  const request = aRequest({offers: ['a', 'b'].map((text) => ({kind: 'mode', text}))});
  expect([[1], [0, 1]].map((offers) => answerFits(request, {decision: 'allow', offers}))).toEqual([
    true,
    false,
  ]);
});

test('a banner starts with the flags', () => {
  const sessions = [overwriting('old'), aRequest({command: 'rm -r x', context: ELSEWHERE})].map(waitingWith);
  const conditions = listConditions(sessions, settings.alerts.events, (request) =>
    listFlags(request, settings),
  );
  expect(conditions.map(({body}) => body)).toEqual([
    '! overwrite · Write: a',
    '! recursive-delete, other-folder · Bash: rm -r x',
  ]);
});

test('a push has the warnings, the diff and the flagged line', () => {
  expect(push(overwriting('old\nlines'))).toEqual({
    message: '! This will overwrite a.\nWrite: a\n7 - old\n8 - lines',
    buttons: ['Allow', 'Deny'],
  });
  expect(push(aRequest({command: 'ls\nrm -r x', context: ELSEWHERE})).message).toBe(
    '! recursive-delete (line 2)\n! Runs in prod-data.\nBash: ls\nrm -r x',
  );
});

test('a push has no Allow button when what would be lost does not fit', () => {
  const {message, buttons} = push(overwriting('a line\n'.repeat(300)));
  expect([message.includes('This will overwrite a.'), buttons]).toEqual([true, ['Deny']]);
});

test.each(['secret-file', 'sensitive-file', 'outside-project'])(
  'the lines of a file flagged %s stay off the phone, so it has no Allow button',
  (flag) => {
    const {message, buttons} = push(overwriting('TOKEN=abc', flag));
    expect([message.includes('TOKEN'), buttons]).toEqual([false, ['Deny']]);
  },
);

test.each([
  {type: 'file', path: '.env', content: 'TOKEN=abc'},
  {type: 'edit', path: '.env', edits: [{before: 'TOKEN=abc', after: 'TOKEN=def'}]},
  {type: 'patch', patch: '*** Update File: .env\n-TOKEN=abc'},
])('the lines of a secret $type stay off the phone when there was no file to compare them with', (body) => {
  const context = {warnings: [{flag: 'secret-file', text: '.env may contain secrets.'}]};
  expect(push(aRequest({tool: 'Write', summary: '.env', body, context}))).toEqual({
    message: '! .env may contain secrets.\nWrite: .env\n(Its lines are shown only on the board.)',
    buttons: ['Deny'],
  });
});

test('the lines of a patch stay off the phone when its paths were not checked', () => {
  const body = {type: 'patch', patch: '*** Add File: .env\n+TOKEN=abc'};
  expect(push(aRequest({tool: 'Patch', summary: '.env', body})).message).toBe(
    'Patch: .env\n(Its lines are shown only on the board.)',
  );
});

test('the cell of a private notebook stays off the phone when the notebook could not be read', () => {
  const context = {warnings: ['outside-project', 'not-compared'].map((flag) => ({flag, text: flag}))};
  const fields = [{name: 'new_source', value: 'TOKEN=abc'}];
  const {message, buttons} = push(aRequest({tool: 'NotebookEdit', body: {type: 'input'}, fields, context}));
  expect(message).not.toContain('TOKEN');
  expect(buttons).toEqual(['Deny']);
});

test.each([
  [
    'Pi asks during a write',
    (file) =>
      describePi(
        {kind: 'confirm', title: 'Write it?'},
        [{toolName: 'write', args: {path: file, content: 'TOKEN=abc'}}] as any,
        '/project',
      ),
  ],
  [
    'OpenCode asks about an unknown call',
    (file) => {
      const dialog: any = {kind: 'permission', action: 'edit', resources: [file], alwaysPatterns: []};
      const {whyNot: _, ...description} = describeOpenCode(
        {...dialog, diff: '+TOKEN=abc'},
        undefined,
        '/project',
        1,
      );
      return description;
    },
  ],
])('the lines of a private file stay off the phone when %s', (_, describeChange) => {
  expect(push(aRequest(describeChange('notes.txt'))).message).toContain('TOKEN');
  for (const file of ['.env', '.bashrc', '../notes.txt']) {
    const {message, buttons} = push(aRequest(describeChange(file)));
    expect(message).not.toContain('TOKEN');
    expect(buttons).toEqual(['Deny']);
  }
});

test('another machine gets the context, or else the flags and no way to answer', () => {
  const share = (request) =>
    shareBoard(aBoard({sessions: [waitingWith(request)]}), undefined).sessions[0].requests[0];
  const small = overwriting('old');
  expect(share(small)).toMatchObject({body: small.body, context: small.context, answerable: true});
  expect(share(overwriting('x'.repeat(3_000_000)))).toMatchObject({
    context: {warnings: [{flag: 'overwrite'}]},
    answerable: false,
  });
});
