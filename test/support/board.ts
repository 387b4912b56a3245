import {setTimeout as pause} from 'node:timers/promises';
import {SETTLE_MS} from '../../src/tui/update/guard.ts';
import {CLI} from './sandbox.ts';
import {waitFor} from './wait.ts';

const REFUSED = /only just appeared|held down|as pasted text/;

/** Opens the real board in a tmux session of its own, and gives its pane once it has drawn. */
export async function startBoard(tmux, {args = [], ...options}: any = {}) {
  const pane = await tmux.open([process.execPath, CLI, ...args], options);
  await pane.waitForText('? keys');

  /**
   * Presses a key that decides, and waits for the screen that follows it. The board refuses such a key when it
   * comes too soon, so this presses it again after a pause, as the board asks a person to.
   */
  async function decide(key, next: string | RegExp = 'Sent to') {
    for (;;) {
      await pause(SETTLE_MS);
      // Any key takes the last message away, and this one does nothing else.
      await pane.press('F12');
      await pane.waitForNoText(new RegExp(`${REFUSED.source}|Sent to`));
      await pause(50);
      await pane.press(key);
      const screen = await waitFor(async () => {
        const text = await pane.screen();
        return (text.match(next) || REFUSED.test(text)) && text;
      }, pane.screen);
      if (!REFUSED.test(screen)) return screen;
    }
  }

  return {...pane, decide};
}
