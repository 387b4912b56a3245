import {expect, test} from 'vitest';
import {checkAnySession, checkSession} from '../../../src/sessions/model/wait.ts';
import {aRequest, aSession} from '../../support/builders.ts';

const inState = (state, fields = {}) => aSession({state, episode: state, ...fields});

test.each([
  ['an earlier result, right after a prompt', inState('done'), inState('done'), true, undefined],
  ['an earlier error, right after a prompt', inState('error'), inState('error'), true, undefined],
  ['an earlier result, when no turn starts', inState('done'), inState('done'), false, 'finished'],
  ['a very short turn', inState('done'), inState('done', {episode: 'next'}), true, 'finished'],
  ['an open request', inState('approval'), inState('approval'), true, 'needs-you'],
  [
    'an answered request',
    inState('working'),
    inState('approval', {requests: [aRequest({status: 'sent'})]}),
    false,
    undefined,
  ],
  ['an interrupted turn', inState('working'), inState('idle'), false, 'finished'],
  ['an error that was seen', inState('working'), inState('error'), false, 'needs-you'],
  ['a limit that ends by itself', inState('working'), inState('error', {continuesAtMs: 9}), false, undefined],
  ['a background task', inState('working'), inState('background'), false, undefined],
  ['an unreachable host', inState('working'), inState('unknown', {unreachable: true}), false, undefined],
  ['another session only', inState('working'), inState('done', {id: 'other'}), false, 'ended'],
  [
    'a new id after the start',
    inState('unknown', {process: 'starting', pid: 7}),
    inState('working', {id: 'other', pid: 7}),
    false,
    undefined,
  ],
])('a wait for one session, given %s', (_name, first, now, mayStartTurn, outcome) => {
  expect(checkSession(first, [now], mayStartTurn)?.outcome).toBe(outcome);
});

test.each([
  ['an earlier result', [inState('done')], [inState('done')], undefined],
  ['an earlier error that was seen', [inState('error')], [inState('error')], undefined],
  ['an open question', [inState('question')], [inState('question')], 'needs-you'],
  ['a turn that finishes', [inState('working')], [inState('done')], 'finished'],
  ['a new session', [], [inState('idle')], undefined],
  ['a cleared conversation', [inState('done')], [inState('idle')], undefined],
  ['a busy session that ends', [inState('working')], [], 'ended'],
  ['a finished session that ends', [inState('done')], [], undefined],
])('a wait for any session, given %s', (_name, previous, now, outcome) => {
  expect(checkAnySession(previous, now)?.outcome).toBe(outcome);
});
