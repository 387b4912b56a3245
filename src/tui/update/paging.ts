// Keeps track of which lines of an opened request have been on screen.
import type {AgentRequest} from '../../core/request.ts';
import {type Model, selectedRequest, type ShownLines} from '../model.ts';
import {countLines} from '../text/line-list.ts';
import {canShowRequest, selectedVisibleId} from '../view/frame.ts';
import {pageHeight} from '../view/geometry.ts';
import {layoutWholePage} from '../view/page.ts';

/** Adds the lines that the page shows now to those that it has shown. */
export function trackShownLines(model: Model): Model {
  const [request, visibleId] = [selectedRequest(model), selectedVisibleId(model)];
  // A text field covers the last lines of the page.
  const isPage = ['open', 'always'].includes(model.view.name) && !model.replyField;
  if (!request || !visibleId || !isPage || !canShowRequest(model)) return model;
  const known = model.shownLines?.visibleId === visibleId ? model.shownLines : undefined;
  if (known?.isComplete) return model;

  const {lines, textStart} = layoutWholePage(model);
  // Lines break elsewhere at another width, and move with the heading, so the earlier numbers no longer apply.
  const layout = `${model.size.width}:${textStart}`;
  const end = model.scroll + pageHeight(model);
  const ranges = addRange(known?.layout === layout ? known.ranges : [], [model.scroll, end]);
  const isEndEnough = model.view.name === 'always' || !mustShowEveryLine(request);
  const shownCount = isEndEnough ? end : firstUnshown(ranges);
  const isComplete = countLines(lines, shownCount + 1) <= shownCount;
  return {...model, shownLines: {visibleId, layout, ranges, isComplete}};
}

/** Where `y` scrolls to while the request cannot be allowed yet. */
export function nextPageStart(model: Model, request: AgentRequest): number {
  const start = mustShowEveryLine(request)
    ? firstUnshown(model.shownLines?.ranges ?? [])
    : model.scroll + pageHeight(model);
  // The last line of the previous page stays on screen, as context.
  return start - 1;
}

/** Any line of a command, or of a tool's input, can change what runs. */
export function mustShowEveryLine({body}: AgentRequest): boolean {
  return !['file', 'edit', 'patch', 'plan'].includes(body.type);
}

function firstUnshown([first]: ShownLines['ranges']): number {
  return first?.[0] === 0 ? first[1] : 0;
}

function addRange(ranges: ShownLines['ranges'], added: [number, number]): ShownLines['ranges'] {
  const merged: ShownLines['ranges'] = [];
  for (const [start, end] of [...ranges, added].toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}
