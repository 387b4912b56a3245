// @bundle tui
import {PassThrough} from 'node:stream';
import {Box, type Instance, render} from 'ink';
import type {ReactElement} from 'react';
import {Lines} from './lines.tsx';
import type {Content} from './runtime/screen.ts';
import {UsageView} from './usage/usage-view.tsx';

/** Ink, drawing on the terminal that the board has taken over. */
export interface InkScreen {
  show(content: Content): void;
  /** Hands a key to a view that takes its own keys. */
  press(sequence: string): void;
  unmount(): void;
}

function Screen({content}: {content: Content}): ReactElement {
  if ('lines' in content) return <Lines lines={content.lines} />;
  return (
    <Box height={content.usage.height} overflow="hidden" flexDirection="column">
      <UsageView {...content.usage} />
    </Box>
  );
}

/** Starts Ink. The board keeps the real input, since it reads keys from before Ink has loaded. */
export function mount(): InkScreen {
  // Node 20 lacks this, and Ink uses it.
  Object.assign(Promise, {
    withResolvers: (Promise as {withResolvers?: unknown}).withResolvers ?? withResolvers,
  });
  const keys = Object.assign(new PassThrough(), {isTTY: true, setRawMode() {}});
  let instance: Instance | undefined;
  let takesKeys = false;

  return {
    show(content) {
      takesKeys = 'usage' in content;
      if (instance) return instance.rerender(<Screen content={content} />);
      instance = render(<Screen content={content} />, {
        stdin: keys as unknown as NodeJS.ReadStream,
        interactive: true,
        incrementalRendering: true,
        exitOnCtrlC: false,
        patchConsole: false,
        // The board already draws at most once for each turn of the event loop.
        maxFps: 1000,
      });
      // Left unhandled, a view's error ends the process, which restores the terminal and prints it.
      void instance.waitUntilExit().then(() => {});
    },
    press(sequence) {
      if (takesKeys) keys.write(sequence);
    },
    unmount: () => instance?.unmount(),
  };
}

function withResolvers() {
  const settle = {};
  const promise = new Promise((resolve, reject) => void Object.assign(settle, {resolve, reject}));
  return {promise, ...settle};
}
