import type {InkScreen} from '../main.tsx';
import type {Size} from '../model.ts';
import {type ScreenLine, paint} from '../../core/terminal-text/line.ts';
import {paletteOf} from '../../core/terminal-text/theme.ts';
import type {UsageViewProps} from '../usage/usage-view.tsx';
import {keepHeapSmall} from './memory.ts';

/** The alternate screen, no cursor, no wrapping at the edge, marked pastes, and focus reports. */
const ENTER = '\u001B[?1049h\u001B[?25l\u001B[?7l\u001B[?2004h\u001B[?1004h';
const LEAVE = '\u001B[?1004l\u001B[?2004l\u001B[?7h\u001B[0m\u001B[?25h\u001B[?1049l';
const HOME = '\u001B[H';
const ERASE_TO_END = '\u001B[K';

/** Loading Ink blocks for longer than all before it, so it waits for the first pause in the typing. */
const INK_AFTER_MS = 150;

export type Content = {lines: ScreenLine[]} | {usage: UsageViewProps};

/** The terminal's size. Some report none. */
export function screenSize(): Size {
  return {width: process.stdout.columns || 80, height: process.stdout.rows || 24};
}

/** Takes over the terminal. The first frames are painted directly; Ink then draws the same lines. */
export function openScreen(onInkReady: () => void) {
  const {stdin, stdout} = process;
  let mountInk: (() => InkScreen) | undefined;
  let ink: InkScreen | undefined;
  let isOpen = false;
  let drawn = '';

  let inkTimer: NodeJS.Timeout | undefined = setTimeout(() => {
    inkTimer = undefined;
    void import('../main.tsx').then(({mount}) => {
      mountInk = mount;
      keepHeapSmall();
      onInkReady();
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
    /** Puts off loading Ink, since more keys may follow. */
    noteKey: () => void inkTimer?.refresh(),
    /** Passes a key on to the view that Ink runs. */
    pressInInk: (raw: string) => ink?.press(raw),
    /** Writes the content to the screen. Text that is there already costs nothing. */
    draw(content: Content): void {
      const painted =
        'lines' in content
          ? content.lines.map((line) => paint(line, paletteOf(true, process.env)))
          : undefined;
      const text = painted?.join(`${ERASE_TO_END}\r\n`) ?? '';
      if (painted && text === drawn) return;
      drawn = text;
      // Ink draws from the cursor downwards, and clears nothing that it did not draw itself.
      if (!ink && painted) stdout.write(`${HOME}${text}${ERASE_TO_END}${HOME}`);
      if (!ink && !painted) stdout.write(`${HOME}\u001B[J`);
      ink ??= mountInk?.();
      ink?.show(content);
    },
  };
}
