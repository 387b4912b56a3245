import {type Model, selectedRequest, selectedSession} from '../model.ts';
import type {ScreenLine} from '../../core/terminal-text/line.ts';
import {indent, rule} from '../text/widgets.ts';
import {INSET, measurePanes} from './geometry.ts';
import {requestHeading, requestPreview} from './request.ts';
import {sessionSummary, sessionTitle} from './session.ts';

/** The detail pane, and how much of the selected request it shows. */
export function layoutDetail(model: Model): {lines: ScreenLine[]; shows: 'nothing' | 'part' | 'all'} {
  const [session, request] = [selectedSession(model), selectedRequest(model)];
  const {detail} = measurePanes(model);
  if (!session || detail.height === 0) return {lines: [], shows: 'nothing'};
  const [width, height] = [detail.width - INSET, detail.height - 1];
  const titled = (lines: ScreenLine[]) => [
    rule(sessionTitle(session, model), detail.width),
    ...indent(lines.slice(0, height), INSET),
  ];
  if (!request) return {lines: titled(sessionSummary(session, width)), shows: 'nothing'};

  const heading = requestHeading(session, request, model.board, width);
  if (heading.length >= height) return {lines: titled(heading), shows: 'nothing'};
  const {lines, whole} = requestPreview(request, model.board, width, height - heading.length);
  return {lines: titled([...heading, ...lines]), shows: whole ? 'all' : 'part'};
}
