// How soon a selected session's conversation is on screen, beside a transcript of 500 MB.
import fs from 'node:fs';
import {setTimeout as pause} from 'node:timers/promises';
import {prompt, reply, toolResult, toolUse} from '../../test/agents/claude/lines.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {type Case, inSandbox, median} from '../kit.ts';
import {createScreens, startSessions} from '../screen.ts';

const TRANSCRIPT_BYTES = 500_000_000;
// The board repaints only the cells that change, so these differ from each other in every cell.
const [SMALL_END, LARGE_END] = ['SMALL-END', 'large_end'];
const PARAGRAPH = 'The cart loads **each price** with its own query, so I batched them in `loadPrices`. ';

/** A turn of about 350 KB: 20 calls with their output, a copy of a request, and a message of 3 KB. */
function createTurn(lastWords) {
  const calls = Array.from({length: 20}, (_, index) => [
    toolUse(`call-${index}`, 'Bash', {command: `npm test -- cart-${index}`}),
    toolResult(`call-${index}`, 'A line of the output.\n'.repeat(500)),
  ]);
  const message = `## Result\n\n${`${PARAGRAPH.repeat(3)}\n\n- ${PARAGRAPH}\n\n`.repeat(8)}${lastWords}`;
  return [prompt(), {type: 'api-request', body: 'x'.repeat(100_000)}, ...calls.flat(), reply(message)];
}

const measure: Case = () =>
  inSandbox({}, async (sandbox) => {
    const [small, large] = startSessions(sandbox, 2);
    small.append(...createTurn(SMALL_END));
    large.append(...createTurn('Earlier.'));
    const turn = fs.readFileSync(large.transcript);
    for (let bytes = 0; bytes < TRANSCRIPT_BYTES; bytes += turn.length)
      fs.appendFileSync(large.transcript, turn);
    // A row shows the first line of a message, so the last words appear only in the conversation.
    large.append(...createTurn(LARGE_END));
    large.setStatus('busy');

    const screens = await createScreens(sandbox);
    await screens.time(() => screens.open([process.execPath, CLI]), SMALL_END);
    await pause(1000);
    const selectedMs = [];
    for (let round = 0; round < 9; round++) {
      selectedMs.push(await screens.time(() => screens.press('Down'), LARGE_END));
      await pause(150);
      await screens.time(() => screens.press('Up'), SMALL_END);
      await pause(150);
    }
    await screens.time(() => screens.press('Down'), LARGE_END);
    const followedMs = [];
    for (let round = 0; round < 5; round++) {
      await pause(150);
      const word = 'QZJXKVWYHGF'[round].repeat(8);
      followedMs.push(await screens.time(() => large.append(reply(`More.\n\n${word}`)), word));
    }
    const note = `the first time: ${selectedMs[0].toFixed(0)} ms`;
    return [
      {
        name: 'Selection to its conversation on screen, 500 MB transcript',
        value: median(selectedMs),
        unit: 'ms',
        atMost: 50,
        note,
      },
      {name: 'A new message in that transcript, to the screen', value: median(followedMs), unit: 'ms'},
    ];
  });

export default measure;
