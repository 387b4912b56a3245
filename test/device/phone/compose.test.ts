import fc from 'fast-check';
import {expect, test} from 'vitest';
import {reveal} from '../../../src/core/text.ts';
import {composePush} from '../../../src/device/phone/compose.ts';
import {aBoard, aRequest, aSession} from '../../support/builders.ts';

const APPROVALS = {phone: {approvals: true, detail: 'requests'}};
const session = aSession({label: 'billing-api · fix', host: 'devbox'});
const need = {
  key: 'k',
  level: 'need',
  title: 'billing-api · fix @devbox needs permission',
  body: 'Bash: npm test',
  session,
};

const compose = (request, settings: any = APPROVALS, alert: any = need, board = {}) =>
  composePush(alert, request && aRequest(request), aBoard({settings, ...board}));
const labels = ({choices}) => choices.map(({label}) => label);
const question = (count, fields = {}) => ({
  text: 'Which?',
  options: Array.from({length: count}, (_, index) => ({label: `o${index}`, description: ''})),
  multiple: false,
  ...fields,
});
const asks = (...questions) => ({kind: 'question', body: {type: 'questions', questions}});

test.each([{}, {privacy: 'strict', phone: {approvals: true, detail: 'full'}}])(
  'with %j, a push is terse',
  (settings) => {
    expect(compose({}, settings)).toEqual({
      title: 'billing-api needs permission',
      message: 'Waiting for you.',
      priority: 4,
      choices: [],
    });
  },
);

test('a last message is sent only at full detail', () => {
  const done = {...need, level: 'done', body: 'All tests pass.'};
  expect(compose(undefined, APPROVALS, done).message).toBe('Ready for you.');
  expect(compose(undefined, {phone: {detail: 'full'}}, done).message).toBe('All tests pass.');
});

test('a terse push can only deny, and a request that takes no answer has no buttons', () => {
  expect(labels(compose({}, {phone: {approvals: true}}))).toEqual(['Deny']);
  expect(labels(compose({status: 'terminal-only'}))).toEqual([]);
  expect(labels(compose({}, {...APPROVALS, approvals: {enabled: false}}))).toEqual([]);
});

test('a push shows every part of the request', () => {
  const edit = {type: 'edit', path: 'a.ts', edits: [{before: 'one\ntwo', after: 'three\u200B'}]};
  const fields = [{name: 'replace_all', value: 'true'}];
  expect(compose({tool: 'Edit', subagent: 'Explore', body: edit, fields}).message).toBe(
    'Edit (subagent Explore): a.ts\n- one\n- two\n+ three‹U+200B›\nreplace_all: true',
  );
});

test('risks, and a tail that a notification would hide, are named first', () => {
  expect(compose({command: 'git push --force'}).message).toMatch(/^! .*force.*\nBash: git push/);
  expect(compose({command: `ls${'\n'.repeat(20)}id`}).message).toMatch(/^! long/);
});

test('Always grants only the plain rules that the push spells out', () => {
  const [mode, folder, rule] = ['mode', 'folder', 'rule'].map((kind) => ({kind, text: `the ${kind}`}));
  expect(labels(compose({offers: [mode, folder]}))).toEqual(['Allow', 'Deny']);
  expect(labels(compose({offers: [{kind: 'rule', text: 'x'.repeat(2000)}]}))).toEqual(['Allow', 'Deny']);
  const {message, choices} = compose({offers: [mode, rule]});
  expect(message).toBe('Bash: npm test\n\nAlways: the rule');
  expect(choices[2]).toEqual({label: 'Always', answer: {decision: 'allow', offers: [1]}});
});

test('a single question gets a button for each of its first three options', () => {
  const {message, choices} = compose(asks(question(4)));
  expect(message).toBe('Which?\n1. o0\n2. o1\n3. o2\n4. o3');
  expect(choices.at(-1)).toEqual({label: '3. o2', answer: {decision: 'reply', replies: [['o2']]}});
  for (const other of [
    asks(question(2), question(2)),
    asks(question(2, {multiple: true})),
    asks(question(0)),
  ]) {
    expect(labels(compose(other))).toEqual(['Deny']);
  }
});

test('a title cannot smuggle in text for the server to decode', () => {
  expect(compose({}, APPROVALS, {...need, title: '=?UTF-8?B?Cg==?='}).title).not.toContain('=?');
});

test('Allow is offered only with the whole command, and every push is small', () => {
  const command = fc
    .tuple(fc.string({unit: 'binary', minLength: 1}), fc.nat(400))
    .map(([part, times]) => part.repeat(times));
  const property = fc.property(command, (text) => {
    const push = compose({command: text});
    expect(labels(push)).toEqual(push.message.includes('(Shortened.') ? ['Deny'] : ['Allow', 'Deny']);
    expect(push.message.includes(reveal(text)) || !labels(push).includes('Allow')).toBe(true);
    expect(Buffer.byteLength(push.message)).toBeLessThanOrEqual(1800);
  });
  fc.assert(property, {seed: 1});
});

test("when asked to, a push ends with the limits of the session's own account", () => {
  const limit = {window: '5h', percent: 58, estimated: false, readAtMs: Date.now(), resetsAtMs: null};
  const usage = {limits: ['/a', '/b'].map((account) => ({...limit, account}))};
  const alert = {...need, session: aSession({configDir: '/a'})};
  expect(compose({}, {phone: {limits: true}}, alert, {usage}).message).toBe('Waiting for you.\n\n5h 58%');
  expect(compose({}, {}, alert, {usage}).message).toBe('Waiting for you.');
});

test.each(['terse', 'requests'])('a %s push with a Deny button says what else a denial does', (detail) => {
  const request = {denialNote: 'A denial ends the turn.'};
  expect(compose(request, {phone: {approvals: true, detail}}).message).toContain(request.denialNote);
  expect(compose(request, {phone: {detail}}).message).not.toContain(request.denialNote);
});
