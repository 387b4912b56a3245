// @bundle tui
// The entry of the bundle that loads after the first frame.
import {PassThrough} from 'node:stream';
import {Box, type Instance, render, Text as InkText} from 'ink';
import {memo, type ReactElement} from 'react';
import {type ScreenLine, paint} from '../core/terminal-text/line.ts';
import {paletteOf} from '../core/terminal-text/theme.ts';

export {usageLayout} from './usage/frame.ts';
export {loadReport} from './usage/load-report.ts';

const Row = memo(({text}: {text: string}) => <InkText wrap="truncate">{text || ' '}</InkText>);

/** Draws lines that are already laid out. */
export function Lines({lines}: {lines: ScreenLine[]}): ReactElement {
  const palette = paletteOf(process.stdout.isTTY, process.env);
  return (
    <Box flexDirection="column">
      {lines.map((line, index) => (
        <Row key={index} text={paint(line, palette)} />
      ))}
    </Box>
  );
}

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
    show(lines: ScreenLine[]): void {
      if (instance) return instance.rerender(<Lines lines={lines} />);
      instance = render(<Lines lines={lines} />, {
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
