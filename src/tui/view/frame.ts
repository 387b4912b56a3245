import {type Model, selectedRequest, showsRows, type Size, type VisibleRequest} from '../model.ts';
import {countLines} from '../text/line-list.ts';
import {clip, gap, type ScreenLine, lineWidth, span} from '../../core/terminal-text/line.ts';
import {indent, paragraph, rule} from '../text/widgets.ts';
import {type Detail, type DetailBox, layoutDetail, previewSelectedRequest} from './detail.ts';
import {layoutFooter} from './footer.ts';
import {
  innerWidth,
  INSET,
  isTooSmall,
  linesAboveRows,
  measurePanes,
  pageHeight,
  SMALLEST,
} from './geometry.ts';
import {layoutHeader} from './header.ts';
import {layoutList, requestVisibleId} from './list.ts';
import {layoutWholePage} from './page.ts';
import {layoutReplyField} from './reply.ts';

/** Counting every line of a request of megabytes would delay its first page. */
const MAX_COUNTED_BELOW = 10_000;

/** What each part of the screen shows. Every part fits its room, so Ink has nothing to cut. */
export interface Frame {
  size: Size;
  header: ScreenLine | null;
  body: PanesBody | PageBody | {kind: 'usage'; lines: ScreenLine[]};
  footer: ScreenLine[];
}

export interface PanesBody {
  kind: 'panes';
  isSideBySide: boolean;
  notes: ScreenLine[];
  list: {size: Size; lines: ScreenLine[]};
  detail: Detail;
  field: ScreenLine[];
}

export interface PageBody {
  kind: 'page';
  lines: ScreenLine[];
  field: ScreenLine[];
}

/** The header, and the rows or the help, each where `layoutFrame` will have it. Only these are painted before Ink has loaded. */
export function layoutFirstPaint(model: Model): ScreenLine[] {
  const width = innerWidth(model);
  if (isTooSmall(model)) return indent(tooSmallLines(model), 1);
  const body =
    model.view.name === 'help'
      ? layoutPage(model).lines
      : [...linesAboveRows(model), ...layoutList(model, measurePanes(model).list).lines];
  return indent(
    [layoutHeader(model, width), ...body].map((line) => clip(line, width)),
    1,
  );
}

export function layoutFrame(model: Model): Frame {
  const {size, view, usageLayout} = model;
  if (isTooSmall(model))
    return {size, header: null, body: {kind: 'page', lines: tooSmallLines(model), field: []}, footer: []};
  const width = innerWidth(model);
  if (view.name === 'usage') {
    const footer = layoutFooter(model, usageLayout?.measureUsage(model, view).scrolls ?? false, width);
    const lines = (usageLayout?.layoutUsage(model, view) ?? []).slice(0, size.height - footer.length);
    return {size, header: null, body: {kind: 'usage', lines}, footer};
  }
  const header = layoutHeader(model, width);
  const page = showsRows(model) ? undefined : layoutPage(model);
  const footer = layoutFooter(model, page?.scrolls ?? false, width);
  const height = size.height - 1 - footer.length;
  if (!page) return {size, header, body: layoutPanes(model, height), footer};
  const field = layoutReplyField(model).slice(0, height);
  return {
    size,
    header,
    body: {kind: 'page', lines: page.lines.slice(0, height - field.length), field},
    footer,
  };
}

function tooSmallLines(model: Model): ScreenLine[] {
  const lines = paragraph(`Needs ${SMALLEST.width}x${SMALLEST.height}`, innerWidth(model));
  return lines.slice(0, model.size.height).map((line) => clip(line, innerWidth(model)));
}

/** `height` is the room between the header and the footer, which a long message makes smaller. */
function layoutPanes(model: Model, height: number): PanesBody {
  const {isSideBySide, list} = measurePanes(model);
  const field = layoutReplyField(model).slice(0, height);
  const notes = linesAboveRows(model).slice(0, height - field.length);
  const room = height - notes.length - field.length;
  const size = {...list, height: Math.min(list.height, isSideBySide ? room + field.length : room)};
  const box = measureDetail(model);
  const detailHeight = Math.min(box.height, isSideBySide ? room : room - size.height);
  return {
    kind: 'panes',
    isSideBySide,
    notes,
    list: {size, lines: layoutList(model, list).lines.slice(0, size.height)},
    detail: layoutDetail(model, {...box, height: detailHeight}),
    field,
  };
}

/** The detail pane without the reply field. */
function measureDetail(model: Model): DetailBox {
  const {isSideBySide, detail} = measurePanes(model);
  return {
    isSideBySide,
    width: detail.width,
    height: Math.max(0, detail.height - layoutReplyField(model).length),
  };
}

function layoutPage(model: Model): {lines: ScreenLine[]; scrolls: boolean} {
  const {title, lines} = layoutWholePage(model);
  const page = lines.slice(model.scroll, model.scroll + pageHeight(model));
  const end = model.scroll + page.length;
  // The reply field takes its room from the top of the page, since a reply is about the last lines.
  const shown = page.slice(Math.max(0, page.length + layoutReplyField(model).length - pageHeight(model)));
  const counted = countLines(lines, end + MAX_COUNTED_BELOW + 1);
  const below = Math.min(counted - end, MAX_COUNTED_BELOW);
  const plus = end + below < counted ? '+' : '';
  const scrolls = shown.length < counted;
  const position = scrolls ? [span(` ${end}/${end + below}${plus}`, 'faint')] : [];
  return {
    scrolls,
    lines: [
      [...rule(title, innerWidth(model) - lineWidth(position)), ...position],
      ...indent(shown, INSET),
      below > 0 ? [gap(INSET), span(`↓ ${below}${plus} more`, 'attention')] : [],
    ],
  };
}

/** Identifies the selected request, and the step of answering it that the view shows. */
export function selectedVisibleId(model: Model): string | null {
  const [{view}, request] = [model, selectedRequest(model)];
  if (!request) return null;
  const id = requestVisibleId(model.selectedId, request);
  if (view.name === 'always') return `${id}:always`;
  return 'choices' in view ? `${id}:${view.index}` : id;
}

/** False on a screen that is too small, and before Ink has loaded. */
export function canShowRequest(model: Model): boolean {
  return model.conversationLayout !== null && !isTooSmall(model);
}

/** What the frame shows of the selected request. A request that is not visible cannot be answered. */
export function findVisibleRequest(model: Model): VisibleRequest | null {
  const {view, shownLines} = model;
  const id = selectedVisibleId(model);
  if (!id || !canShowRequest(model)) return null;
  if (showsRows(model)) {
    const {shows} = previewSelectedRequest(model, measureDetail(model));
    return shows === 'nothing' ? null : {id, whole: shows === 'all'};
  }
  const whole = shownLines?.visibleId === id && shownLines.isComplete;
  if (view.name === 'open' || view.name === 'message') {
    const showsOnlyHeading = model.scroll + pageHeight(model) <= (layoutWholePage(model).textStart ?? 0);
    return showsOnlyHeading ? null : {id, whole};
  }
  if (view.name === 'always') return {id, whole};
  return 'choices' in view ? {id, whole: true} : null;
}
