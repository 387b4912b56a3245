import {Box, type BoxProps, Text as InkText} from 'ink';
import {createContext, memo, type ReactElement, useContext} from 'react';
import {paint, type ScreenLine} from '../../core/terminal-text/line.ts';
import type {Palette} from '../../core/terminal-text/theme.ts';

export const PaletteContext = createContext<Palette>('none');

/** Ink measures a line again only when its text has changed. */
const Line = memo(({text}: {text: string}) => <InkText wrap="truncate">{text || ' '}</InkText>);

/** A box of lines that are already wrapped to its width. */
export function Lines({lines, ...box}: {lines: ScreenLine[]} & BoxProps): ReactElement | null {
  const palette = useContext(PaletteContext);
  if (lines.length === 0) return null;
  return (
    <Box flexDirection="column" flexShrink={0} {...box}>
      {lines.map((line, index) => (
        <Line key={index} text={paint(line, palette)} />
      ))}
    </Box>
  );
}
