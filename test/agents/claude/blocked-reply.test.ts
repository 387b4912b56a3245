import {expect, test} from 'vitest';
import {parseEntry} from '../../../src/agents/claude/conversation/entry.ts';

test('a reply that the plugin refused shows with its reason and its text', () => {
  const content =
    'UserPromptSubmit operation blocked by hook:\nbellboard: The turn was stopped, so it was not sent.\n\nOriginal prompt: one';
  const line = {type: 'system', subtype: 'informational', uuid: 'a', content};
  expect(parseEntry(Buffer.from(JSON.stringify(line))).items).toMatchObject([
    {kind: 'note', text: 'The turn was stopped, so it was not sent. The reply was: one'},
  ]);
});
