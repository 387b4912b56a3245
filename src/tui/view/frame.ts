import {type Model, selectedRequest, showsRows, type VisibleRequest} from '../model.ts';
import {countLines} from '../text/line-list.ts';
import {clip, fit, gap, type ScreenLine, lineWidth, span} from '../../core/terminal-text/line.ts';
import {indent, paragraph, rule} from '../text/widgets.ts';
import {layoutDetail} from './detail.ts';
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

/** The whole screen. The lines fill its height exactly, and none is wider than the screen. */
export function layoutFrame(model: Model): ScreenLine[] {
  const {width, height} = model.size;
  const lines = isTooSmall(model)
    ? paragraph(`Needs ${SMALLEST.width}x${SMALLEST.height}`, width)
    : indent(layoutScreen(model), 1);
  return Array.from({length: height}, (_, index) => clip(lines[index] ?? [], width - 1));
}

function layoutScreen(model: Model): ScreenLine[] {
  const {lines, scrolls} = layoutAboveFooter(model);
  const footer = [...layoutReplyField(model), ...layoutFooter(model, scrolls, innerWidth(model))];
  const above = Array.from({length: model.size.height - footer.length}, (_, index) => lines[index] ?? []);
  return [...above, ...footer];
}

function layoutAboveFooter(model: Model): {lines: ScreenLine[]; scrolls: boolean} {
  const {view, usageLayout} = model;
  if (view.name === 'usage') {
    return {
      lines: usageLayout?.layoutUsage(model, view) ?? [],
      scrolls: usageLayout?.measureUsage(model, view).scrolls ?? false,
    };
  }
  const {lines, scrolls} = showsRows(model) ? {lines: layoutPanes(model), scrolls: false} : layoutPage(model);
  return {lines: [layoutHeader(model, innerWidth(model)), ...lines], scrolls};
}

function layoutPanes(model: Model): ScreenLine[] {
  const {isSideBySide, list} = measurePanes(model);
  const [rows, detail] = [layoutList(model, list).lines, layoutDetail(model).lines];
  const left = Array.from({length: list.height}, (_, index) => rows[index] ?? []);
  const panes = isSideBySide
    ? left.map((line, index) => [...fit(line, list.width), span(' │ ', 'faint'), ...(detail[index] ?? [])])
    : [...left, ...detail];
  return [...linesAboveRows(model), ...panes];
}

function layoutPage(model: Model): {lines: ScreenLine[]; scrolls: boolean} {
  const {title, lines} = layoutWholePage(model);
  const shown = lines.slice(model.scroll, model.scroll + pageHeight(model));
  const end = model.scroll + shown.length;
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

/** What the frame shows of the selected request. A request that is not visible cannot be answered. */
export function findVisibleRequest(model: Model): VisibleRequest | null {
  const {view, shownLines} = model;
  const id = selectedVisibleId(model);
  if (!id || isTooSmall(model)) return null;
  if (showsRows(model)) {
    const {shows} = layoutDetail(model);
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
