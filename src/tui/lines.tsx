import {Box, Text as InkText} from 'ink';
import {memo, type ReactElement} from 'react';
import {type ScreenLine, paint} from '../core/terminal-text/line.ts';
import {paletteOf} from '../core/terminal-text/theme.ts';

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
