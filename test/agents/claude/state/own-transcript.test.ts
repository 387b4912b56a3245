import {expect, test} from 'vitest';
import {readBoard} from '../../../../src/sessions/board.ts';
import {fakeClaude} from '../../../support/fake-claude.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {prompt, reply} from '../lines.ts';

/** The row of a process that was prompted at 10 s, when the transcript has a turn at each of these times. */
function readRow(turns) {
  const startMs = Date.now() - 60_000;
  const claude = fakeClaude(enterSandbox(), {file: {startedAt: startMs}});
  const at = (seconds) => new Date(startMs + seconds * 1000);
  for (const [text, seconds] of Object.entries(turns))
    claude.append(
      {...prompt(), uuid: text, origin: {kind: 'human'}, timestamp: at(seconds)},
      {...reply(text), uuid: `${text} reply`, parentUuid: text, timestamp: at(15)},
    );
  claude.setStatus('idle', {promptedAt: +at(10), statusUpdatedAt: +at(15)});
  return readBoard().sessions[0];
}

test.for([0.2, 2, 20])('a terminal that has exited leaves no result behind, %s s later', (seconds) => {
  expect(readRow({Own: 10.005, Other: 10 + seconds})).toMatchObject({state: 'done', detail: 'Own'});
});

test('a prompt that a busy machine stamped late still starts the turn', () => {
  expect(readRow({Earlier: 1, Own: 11})).toMatchObject({state: 'done', detail: 'Own'});
});
