import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {listSettings} from '../../src/settings/model/catalog.ts';
import {withSetting} from '../../src/settings/model/edit.ts';
import {interpretSettings} from '../../src/settings/model/interpret.ts';
import {settingsSchema} from '../../src/settings/model/schema.ts';
import {readProjectSettings} from '../../src/settings/project.ts';
import {directReader} from '../../src/store/reader.ts';
import {readSettings} from '../../src/settings/read.ts';
import {enterSandbox, useSandbox} from '../support/scratch.ts';

const read = (content) =>
  interpretSettings('c.json', typeof content === 'string' ? content : JSON.stringify(content));
const edit = (text, name, value) => withSetting('c.json', text, name.split('.'), value);

describe('reading', () => {
  test.each(['\uFEFF{"privacy":"strict"}', '// mine\r\n{\r\n\t/* a */ "privacy": "strict",\r\n}\r\n'])(
    '%j reads like a clean file',
    (text) => expect(read(text)).toEqual({settings: settingsSchema.parse({privacy: 'strict'}), problems: []}),
  );

  test('a bad value gets file, key and remedy, and falls back alone', () => {
    const {settings, problems} = read({
      tint: {enabled: 'yes'},
      alerts: {events: {compaction: true, failedComand: true}},
      hosts: {box: {command: 'docker exec'}, dev: {}},
    });
    expect(settings).toEqual(settingsSchema.parse({alerts: {events: {compaction: true}}, hosts: {dev: {}}}));
    expect(problems).toEqual([
      'c.json: "alerts.events.failedComand" is not a setting. Did you mean "alerts.events.failedCommand"?',
      'c.json: "tint.enabled" is "yes". Use true or false, without quotes.',
      'c.json: "hosts.box" is {"command":"docker exec"}. Its "command" is not valid. Use a list, in [ ].',
    ]);
  });

  test.each([
    {privacy: 'Strict'},
    {privcy: 'strict'},
    {alerts: {privacy: 'strict'}},
    '{"privacy" "strict"}',
    '{"pri',
    {version: 2},
  ])('%j leaves privacy strict', (content) => {
    expect(read(content).settings.privacy).toBe('strict');
    expect(read(content).problems[0]).toContain('Until that is fixed, privacy is strict');
  });

  test.each([
    {approvals: false},
    {approvals: {enabled: 'false'}},
    {'approvals.enabled': false},
    {approval: {}},
    '[]',
    '{"approvals": {"enabled": false}, "approvals": {"risks": {}}}',
  ])('%j leaves approvals off', (content) => expect(read(content).settings.approvals.enabled).toBe(false));

  test.each(['"sever": "https://own.example"', '"server": 5', "'server': 'https://own.example'"])(
    'with %s, nothing goes to the public server',
    (line) =>
      expect(read(`{"phone": {"enabled": true, "topic": "t", ${line}}}`).settings.phone.server).toBe(''),
  );

  test('a missing comma stops no alert', () => {
    const {settings, problems} = read('{"tint": {"enabled": true}\n"phone": {"enabled": true}}');
    expect([settings.tint.enabled, settings.phone.enabled]).toEqual([true, true]);
    expect(problems).toEqual([expect.stringContaining('c.json:2:1: a comma is missing.')]);
  });

  test('a section that is there twice is named, with its place', () => {
    const {problems} = read('{"tint": {"enabled": true}, "phone": {"enabled": true},\n "tint": {}}');
    expect(problems).toEqual([expect.stringContaining('c.json:2:2: "tint" is there twice')]);
  });

  test('a file past the limit is refused, and fails safe', () => {
    enterSandbox().configure(`{}${' '.repeat(2 ** 20)}`);
    expect(readSettings()).toMatchObject({
      settings: {privacy: 'strict'},
      problems: [expect.stringContaining('1 MiB')],
    });
  });

  test('the kept result is never stale, and a damaged one is not used', () => {
    const sandbox = enterSandbox();
    const cache = sandbox.write(`${sandbox.state}/cache/settings`, '');
    expect(readSettings().settings.privacy).toBe('normal');
    sandbox.configure({privacy: 'strict'});
    const fresh = readSettings();
    expect([fresh.settings.privacy, readSettings()]).toEqual(['strict', fresh]);
    sandbox.write(cache, sandbox.read(cache).replace('"enabled":false', '"enabled":true'));
    expect(readSettings()).toEqual(fresh);
  });

  test('nothing that the user wrote is copied into the cache', () => {
    const sandbox = enterSandbox();
    const cache = sandbox.write(`${sandbox.state}/cache/settings`, '');
    const mine = {
      phone: {topic: 'canary'},
      alerts: {command: 'curl -u canary', remindAfterMinutes: [1]},
      hosts: {box: {command: ['canary']}},
    };
    sandbox.configure(mine);
    expect([readSettings(), readSettings()]).toEqual([read(mine), read(mine)]);
    expect(sandbox.read(cache)).toContain('"privacy"');
    expect(sandbox.read(cache)).not.toContain('canary');
  });

  test('any text, and any value under any key, gives valid settings', () => {
    const misuse = fc
      .tuple(fc.constantFrom(...listSettings()), fc.nat(2), fc.jsonValue({maxDepth: 2}))
      .map(([{key}, depth, value]) =>
        JSON.stringify(key.slice(0, depth + 1).reduceRight((inner, step) => ({[step]: inner}), value)),
      );
    fc.assert(
      fc.property(fc.oneof(fc.string(), fc.json(), misuse), (text) => {
        expect(settingsSchema.safeParse(read(text).settings).error).toBeUndefined();
      }),
      {seed: 4, numRuns: 300},
    );
  });
});

describe('editing', () => {
  const MINE =
    '\uFEFF{\r\n\t// at work\r\n\t"privacy": "strict", // always\r\n\t"version": 1 // why not\r\n}\r\n';

  test('setting and unsetting a key gives back the same text', () => {
    const edited = edit(MINE, 'alerts.events.compaction', true);
    expect(read(edited).settings.alerts.events.compaction).toBe(true);
    expect(edited).toContain('"version": 1 // why not');
    expect(edit(edited, 'alerts.events.compaction', undefined)).toBe(MINE);
  });

  test.each(['privacy', 'version'])('unsetting %s keeps every comment', (name) => {
    const edited = edit(MINE, name, undefined);
    expect(edited.match(/\/\/.*/g)).toEqual(MINE.match(/\/\/.*/g));
    expect([edited.includes(name), read(edited).problems]).toEqual([false, []]);
  });

  test.each(['', '\n', '// nothing yet', '{"tint": {"enabled": 5},}'])('a key can be set in %j', (text) => {
    expect(read(edit(text, 'privacy', 'strict')).settings.privacy).toBe('strict');
  });

  test.each([
    ['{"version": 2}', true, 'from a newer bellboard'],
    ['{"tint": ', true, 'c.json:1:10'],
    ['{"tint": true}', true, '"tint" must be an object'],
    ['{"tint": {}, "tint": {}}', true, 'twice'],
    ['{}', 'on', 'Use true or false'],
  ])('%s is not overwritten with %j', (text, value, message) => {
    expect(() => edit(text, 'tint.enabled', value)).toThrow(message);
  });
});

test.each([
  ['\uFEFF{"label": "api\\u001b[31m", /* loud */ "quiet": true,}', {label: 'api', quiet: true, problems: []}],
  [
    '{"label": "api", "alerts": {"command": "id"}}',
    {label: 'api', problems: [expect.stringContaining('only "label" and "quiet"')]},
  ],
  ['{"quiet": "yes"}', {quiet: false, problems: [expect.stringContaining('Use true or false')]}],
  ['{"quiet": true', {quiet: false, problems: [expect.stringContaining('.bellboard.json:1:15')]}],
])('a project can only label or quieten itself: %j', (text, expected) => {
  const sandbox = useSandbox();
  sandbox.write('.bellboard.json', text);
  expect(readProjectSettings(sandbox.home, directReader)).toMatchObject(expected);
});
