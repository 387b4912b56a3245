import {setTimeout as pause} from 'node:timers/promises';
import {CLI} from './sandbox.ts';

/** Longer than the board's longest wait, which is one second, with room for a loaded machine. */
const READING_MS = 1200;

/** Presses a key as a person does who has first read the screen. */
export async function pressAfterReading(pane, key) {
  await pause(READING_MS);
  await pane.press(key);
}

/** Opens the real board in a tmux session of its own, and gives its pane once Ink has drawn it. */
export async function startBoard(tmux, {args = [], ...options}: any = {}) {
  const pane = await tmux.open([process.execPath, CLI, ...args], options);
  await pane.waitForText('? keys');

  /** Presses a key that decides, once, and waits for the screen that follows it. A refusal fails the test. */
  async function decide(key, next: string | RegExp = 'Sent to') {
    // Any key takes the last message away, and this one does nothing else.
    await pane.press('F12');
    await pane.waitForNoText('Sent to');
    await pressAfterReading(pane, key);
    return pane.waitForText(next);
  }

  return {...pane, decide};
}
