import {Box} from 'ink';
import {type ReactElement, useContext} from 'react';
import type {ScreenLine} from '../../core/terminal-text/line.ts';
import type {Size} from '../model.ts';
import type {PanesBody} from '../view/frame.ts';
import {INSET} from '../view/geometry.ts';
import {Lines, PaletteContext} from './lines.tsx';

type LinesProps = {lines: ScreenLine[]};

const DIVIDER = {
  borderStyle: 'single',
  borderTop: false,
  borderRight: false,
  borderBottom: false,
  marginLeft: 1,
  paddingLeft: 1,
} as const;

/** The list and the selected session's details, side by side or stacked. */
export function Panes({notes, list, detail, field, isSideBySide}: PanesBody): ReactElement {
  const palette = useContext(PaletteContext);
  const inset = isSideBySide ? 0 : INSET;
  return (
    <>
      <Lines lines={notes} />
      <Box flexDirection={isSideBySide ? 'row' : 'column'} flexShrink={0}>
        <SessionList lines={list.lines} size={list.size} />
        <Box
          flexDirection="column"
          flexGrow={1}
          flexBasis={isSideBySide ? 0 : undefined}
          borderDimColor={palette !== 'none'}
          {...(isSideBySide && DIVIDER)}
        >
          <Lines lines={detail.title} />
          <Conversation lines={detail.conversation} inset={inset} />
          <RequestPreview lines={detail.request} inset={inset} />
          <ReplyField lines={field} />
        </Box>
      </Box>
    </>
  );
}

function SessionList({lines, size}: LinesProps & {size: Size}): ReactElement {
  return (
    <Box {...size} flexDirection="column" flexShrink={0}>
      <Lines lines={lines} />
    </Box>
  );
}

function Conversation({lines, inset}: LinesProps & {inset: number}): ReactElement {
  return <Lines lines={lines} paddingLeft={inset} />;
}

function RequestPreview({lines, inset}: LinesProps & {inset: number}): ReactElement {
  return <Lines lines={lines} paddingLeft={inset} />;
}

export function ReplyField({lines}: LinesProps): ReactElement {
  return <Lines lines={lines} />;
}
