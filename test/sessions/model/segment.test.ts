import {expect, test} from 'vitest';
import {formatSegment} from '../../../src/sessions/model/segment.ts';
import {aSession} from '../../support/builders.ts';

const inStates = (...states) => states.map((state) => aSession({state, unseen: true}));
const MIXED = inStates('approval', 'error', 'working', 'background', 'done', 'unknown');

test('it is empty until something needs you', () => {
  expect(formatSegment(inStates('working', 'done'), 'plain')).toBe('');
  expect(formatSegment(inStates('working'), 'tmux')).toBe('');
  expect(formatSegment(inStates('question'), 'plain')).toBe('● 1 needs you');
  expect(formatSegment(MIXED, 'tmux')).toBe('#[fg=colour231,bg=colour160] ● 2 need you #[default]');
});

test('all adds the busy and the free, and a session in no known state is neither', () => {
  expect(formatSegment(MIXED, 'plain', true)).toBe('● 2 need you  ◐ 2 busy  ○ 1 free');
});

test('waybar gets one line of JSON, whose class is the most urgent light', () => {
  const classOf = (sessions) => JSON.parse(formatSegment(sessions, 'waybar')).class;
  expect([MIXED, inStates('working', 'idle'), inStates('idle'), []].map(classOf)).toEqual([
    'need',
    'busy',
    'free',
    'none',
  ]);
  expect(formatSegment(MIXED, 'waybar')).not.toContain('\n');
});

test("a label stays text in waybar's markup and in xbar's menu", () => {
  const sessions = [aSession({label: '<b>&x | shell=rm'})];
  expect(JSON.parse(formatSegment(sessions, 'waybar')).tooltip).toBe(
    '◐ &#60;b&#62;&#38;x | shell=rm: working',
  );
  expect(formatSegment(sessions, 'xbar').split('\n')).toEqual([
    '🟡 1 busy',
    '---',
    '◐ <b>&x ¦ shell=rm: working | emojize=false ansi=false',
  ]);
});

test('a session that cannot be heard may need you, so the line is not empty', () => {
  const sessions = [aSession(), aSession({state: 'unknown', unreachable: true, label: 'api', host: 'box'})];
  expect(formatSegment(sessions, 'plain')).toBe('· 1 unreachable');
  expect(formatSegment(sessions, 'xbar')).toMatch(
    /^🟡 1 busy {2}⚪ 1 unreachable\n[^]*api @box: unreachable/,
  );
});

test('an error needs nobody once it was seen, or when the agent goes on by itself', () => {
  const errors = [{unseen: false}, {unseen: true, continuesAtMs: 1}];
  expect(
    formatSegment(
      errors.map((fields) => aSession({state: 'error', ...fields})),
      'plain',
    ),
  ).toBe('');
});
