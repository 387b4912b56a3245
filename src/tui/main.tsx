// @bundle tui
// The entry of the bundle that loads after the first frame.
import {PassThrough} from 'node:stream';
import {type Instance, render} from 'ink';
import type {Palette} from '../core/terminal-text/theme.ts';
import {BoardScreen} from './components/board.tsx';
import {layoutConversation, layoutMarkdown} from './conversation/layout.ts';
import {usageLayout} from './usage/frame.ts';
import type {Frame} from './view/frame.ts';

export {loadReport} from './usage/load-report.ts';

export const layouts = {usageLayout, conversationLayout: {layoutConversation, layoutMarkdown}};

/** Ink, drawing on the terminal that the board has taken over. */
export type InkScreen = ReturnType<typeof mount>;

/** Starts Ink. Ink gets no input, because the board reads keys itself from before Ink has loaded. */
export function mount() {
  // Node 20 lacks this, and Ink uses it.
  Object.assign(Promise, {
    withResolvers: (Promise as {withResolvers?: unknown}).withResolvers ?? withResolvers,
  });
  let instance: Instance | undefined;

  return {
    show(frame: Frame, palette: Palette): void {
      const board = <BoardScreen frame={frame} palette={palette} />;
      if (instance) return instance.rerender(board);
      instance = render(board, {
        stdin: new PassThrough() as unknown as NodeJS.ReadStream,
        interactive: true,
        incrementalRendering: true,
        exitOnCtrlC: false,
        patchConsole: false,
        // The board already draws at most once for each turn of the event loop.
        maxFps: 1000,
      });
      // A rendering error stays unhandled, so it ends the process, which restores the terminal and prints the error.
      void instance.waitUntilExit().then(() => {});
    },
    unmount: () => instance?.unmount(),
  };
}

function withResolvers() {
  const settle = {};
  const promise = new Promise((resolve, reject) => void Object.assign(settle, {resolve, reject}));
  return {promise, ...settle};
}
