import {Box} from 'ink';
import type {ReactElement} from 'react';
import type {ScreenLine} from '../../core/terminal-text/line.ts';
import type {Palette} from '../../core/terminal-text/theme.ts';
import type {Frame, PageBody} from '../view/frame.ts';
import {Lines, PaletteContext} from './lines.tsx';
import {Panes, ReplyField} from './panes.tsx';

/** The whole screen. The components only place things; `layoutFrame` has decided what each of them shows. */
export function BoardScreen({frame, palette}: {frame: Frame; palette: Palette}): ReactElement {
  const {size, header, body, footer} = frame;
  return (
    <PaletteContext value={palette}>
      <Box {...size} flexDirection="column" paddingX={1}>
        {header && <Header line={header} />}
        <Box flexDirection="column" flexGrow={1}>
          {body.kind === 'panes' && <Panes {...body} />}
          {body.kind === 'page' && <Page {...body} />}
          {body.kind === 'usage' && <UsageView lines={body.lines} />}
        </Box>
        <Footer lines={footer} />
      </Box>
    </PaletteContext>
  );
}

function Header({line}: {line: ScreenLine}): ReactElement {
  return <Lines lines={[line]} />;
}

/** A view that fills the screen: an opened request or conversation, a menu, the help or the log. */
function Page({lines, field}: PageBody): ReactElement {
  return (
    <>
      <Lines lines={lines} />
      <ReplyField lines={field} />
    </>
  );
}

function UsageView({lines}: {lines: ScreenLine[]}): ReactElement {
  return <Lines lines={lines} />;
}

function Footer({lines}: {lines: ScreenLine[]}): ReactElement {
  return <Lines lines={lines} />;
}
