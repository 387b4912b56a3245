import {expect, test} from 'vitest';
import {describeEntry, summarizeLog} from '../../../src/alerts/model/log-lines.ts';

const entry = (seconds, kind, text, session = 'api') => ({atMs: seconds * 1000, kind, text, session});
const summarize = (...entries) =>
  summarizeLog(entries).map(({label, session, text}) => `${label} | ${session} | ${text}`);

test('the channels of one alert share a line, and another session or a later alert gets its own', () => {
  const sent = (seconds, channel, session?) =>
    entry(seconds, 'alert', `needs permission: ${channel}, as the screen is locked`, session);
  expect(
    summarize(
      sent(0, 'banner (dunst over D-Bus)'),
      sent(0, 'banner (tmux message)', 'web'),
      sent(1, 'ntfy (ntfy.sh)'),
      sent(2, 'banner (dunst over D-Bus)'),
      sent(300, 'command (/bin/sh)'),
    ),
  ).toEqual([
    'sent | api | needs permission: banner + phone, because the screen is locked',
    'sent | web | needs permission: tmux message, because the screen is locked',
    'sent | api | needs permission: banner, because the screen is locked',
    'sent | api | needs permission: your alert command, because the screen is locked',
  ]);
});

test('unsent alerts take one line for each reason, and push no answer or error out of view', () => {
  const watched = Array.from({length: 200}, (_, index) =>
    entry(index, 'silence', 'finished: silent, as you are looking at it', `s${index}`),
  );
  expect(
    summarize(
      entry(0, 'answer', 'allow for Bash, from phone'),
      entry(0, 'silence', 'needs permission: withdrawn, as it no longer waits'),
      entry(0, 'silence', 'has a question: silent, as the session is muted'),
      entry(0, 'fault', 'finished: ntfy failed: no answer in time'),
      ...watched,
      entry(300, 'silence', 'a reply from the phone failed. The push is too old.'),
      entry(301, 'answer', 'reply, from popup'),
      entry(302, 'answer', 'reply for AskUserQuestion, from board'),
    ),
  ).toEqual([
    'answered | api | you allowed Bash from the phone',
    'not sent | api | has a question: no alert, because the session is muted',
    'error | api | finished: ntfy failed: no answer in time',
    'not sent | s199 | finished: no alert, because you are looking at it (also 199 earlier alerts)',
    'not sent | api | a reply from the phone failed. The push is too old.',
    'answered | api | you sent a reply from the popup',
    'answered | api | you answered its question from the board',
  ]);
});

test.each([
  [
    'alert',
    'done: banner (osascript (failed a self-check)), sound (afplay), as you gave --force',
    'done: banner (osascript (failed a self-check)) + sound (afplay), because you gave --force',
  ],
  ['silence', 'finished: withdrawn, as you have seen it', 'finished: alert ended, because you have seen it'],
  ['answer', 'An answer for @box was refused there.', 'An answer for @box was refused there.'],
])('the full form of the %s "%s" loses nothing', (kind, stored, shown) => {
  expect(describeEntry(entry(0, kind, stored)).text).toBe(shown);
});
