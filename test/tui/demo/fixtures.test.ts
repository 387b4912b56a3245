import {expect, test} from 'vitest';
import {findOurHooks} from '../../../src/agents/shared/our-hook.ts';
import {CLAUDE_SETTINGS} from '../../../src/tui/demo/fixtures.ts';

test('the demo counts as set up, so the board does not offer to run setup', () => {
  expect(findOurHooks(CLAUDE_SETTINGS, 'claude')).toHaveLength(1);
});
