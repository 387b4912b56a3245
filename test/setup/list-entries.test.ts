import {expect, test} from 'vitest';
import {readLenientJson} from '../../src/core/json-text.ts';
import {withEntry, withoutEntry} from '../../src/setup/list-entries.ts';

const ENTRY = {file: 'tui.json', key: 'plugin', value: './bellboard.js'};
const listComments = (text) => text.match(/\/\/ \w+|\/\* \w+ \*\//g);
const read = (text): any => readLenientJson('tui.json', text);

const TEXTS = [
  '',
  '{}',
  '{ }\n',
  '// only',
  '\uFEFF{\r\n\t"theme": "dark"\r\n}\r\n',
  '{"plugin": []}',
  '{"plugin": [ /* none */ ]}',
  '{\n  // none\n}',
  '{ // first\n  "plugin": [ // second\n    "a", // third\n    ["b", {}],\n  ],\n}',
  '/* head */ {"theme": "dark", "plugin": ["a"]} // tail',
];

test.each(TEXTS)('an entry is added to %j once, and its removal gives the same bytes', (text) => {
  const added = withEntry(text, ENTRY);
  expect(read(added)).toEqual({...read(text), plugin: [ENTRY.value, ...(read(text).plugin ?? [])]});
  expect(listComments(added)).toEqual(listComments(text));
  expect(withEntry(added, ENTRY)).toBe(added);
  expect(withoutEntry(added, text, ENTRY)).toBe(text);
});

test.each(TEXTS)('what the user has added to %j since stays', (text) => {
  const changed = withEntry(text, ENTRY).replace('{', '{"later": 1, /* later */');
  const removed = withoutEntry(changed, text, ENTRY);
  expect(read(removed)).toEqual({later: 1, ...read(text)});
  expect(listComments(removed)).toEqual(listComments(changed));
});

test('a file that cannot be edited is refused with the place', () => {
  expect(() => withEntry('{"plugin": "a"}', ENTRY)).toThrow('tui.json: "plugin" must be an array');
  expect(() => withEntry('{\n"a" 1}', ENTRY)).toThrow('tui.json:2:5');
  expect(withoutEntry('{"a" 1}', '{}', ENTRY)).toBe('{"a" 1}');
});
