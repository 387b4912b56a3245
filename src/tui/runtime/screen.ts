import type {InkScreen, layouts} from '../main.tsx';
import type {Model, Size} from '../model.ts';
import {paint} from '../../core/terminal-text/line.ts';
import {paletteOf} from '../../core/terminal-text/theme.ts';
import {layoutFirstPaint, layoutFrame} from '../view/frame.ts';
import {keepMemorySmall} from './v8-flags.ts';

/** The alternate screen, no cursor, no wrapping at the edge, marked pastes, and focus reports. */
const ENTER = '\u001B[?1049h\u001B[?25l\u001B[?7l\u001B[?2004h\u001B[?1004h';
const LEAVE = '\u001B[?1004l\u001B[?2004l\u001B[?7h\u001B[0m\u001B[?25h\u001B[?1049l';
const HOME = '\u001B[H';
const ERASE_TO_END = '\u001B[K';
const ERASE_BELOW = '\u001B[J';

/** Loading Ink takes longer than the first paint, so it waits until the terminal has had time to show the rows. */
const INK_AFTER_MS = 10;

let inkBundle: Promise<typeof import('../main.tsx')> | undefined;

/** The code that the first frame does without: Ink, the usage view and Markdown. */
export function loadInkBundle(): NonNullable<typeof inkBundle> {
  return (inkBundle ??= import('../main.tsx'));
}

/** Some terminals report no size. */
export function screenSize(): Size {
  return {width: process.stdout.columns || 80, height: process.stdout.rows || 24};
}

/** Takes over the terminal. It paints `layoutFirstPaint` directly, until Ink has loaded and draws everything. */
export function openScreen(onInkLoaded: (loaded: typeof layouts) => void) {
  const {stdin, stdout} = process;
  let mountInk: (() => InkScreen) | undefined;
  let ink: InkScreen | undefined;
  let setV8Flags: ((model: Model) => void) | undefined;
  let isOpen = false;
  let drawn = '';

  setTimeout(() => {
    void loadInkBundle().then((bundle) => {
      mountInk = bundle.mount;
      setV8Flags = keepMemorySmall();
      onInkLoaded(bundle.layouts);
    });
  }, INK_AFTER_MS);

  function enter(): void {
    stdin.setRawMode(true).resume();
    stdout.write(ENTER);
    [isOpen, drawn] = [true, ''];
  }

  function leave(): void {
    if (!isOpen) return;
    isOpen = false;
    ink?.unmount();
    ink = undefined;
    stdout.write(LEAVE);
    stdin.setRawMode(false).pause();
  }

  process.on('exit', leave);
  enter();

  return {
    enter,
    leave,
    isOpen: () => isOpen,
    /** Draws the model, unless the screen shows it already. */
    draw(model: Model): void {
      const palette = paletteOf(true, process.env);
      if (!ink) {
        const text = layoutFirstPaint(model)
          .map((line) => paint(line, palette))
          .join(`${ERASE_TO_END}\r\n`);
        // Ink draws from the cursor downwards, and clears nothing that it did not draw itself.
        stdout.write(`${HOME}${text}${ERASE_BELOW}${HOME}`);
        ink = mountInk?.();
        if (!ink) return;
      }
      setV8Flags?.(model);
      const frame = layoutFrame(model);
      const json = JSON.stringify(frame);
      if (json === drawn) return;
      drawn = json;
      ink.show(frame, palette);
    },
  };
}
