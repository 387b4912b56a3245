import type {Board} from '../../core/board.ts';
import type {AgentRequest, RequestBody} from '../../core/request.ts';
import {isRemark, riskLabels, findRiskMatches} from '../../approvals/model/flags.ts';
import type {Session} from '../../core/session.ts';
import {cleanLine, digest} from '../../core/text.ts';
import type {Model} from '../model.ts';
import type {LineList} from '../text/line-list.ts';
import {clip, gap, join, type ScreenLine, lineWidth, span} from '../../core/terminal-text/line.ts';
import {paragraph} from '../text/widgets.ts';
import {agentName} from './conversation.ts';
import {requestLines} from './request-body.ts';

const VERBS: Record<RequestBody['type'], string> = {
  command: 'asks to run',
  edit: 'asks to change a file',
  patch: 'asks to change files',
  file: 'asks to save a file',
  plan: 'proposes a plan',
  questions: 'asks',
  input: 'asks for permission',
  hidden: 'waits for an answer',
};

// A body can be megabytes long, and every frame needs its digest.
const digests = new WeakMap<object, string>();

/** Changes whenever any visible part of the request changes. */
export function fingerprint({id, tool, body, fields, offers, context}: AgentRequest): string {
  return [id, tool, ...[body, fields, offers, context ?? {}].map(cachedDigest)].join(':');
}

function cachedDigest(part: object): string {
  const known = digests.get(part) ?? digest(JSON.stringify(part, hashIfLong));
  digests.set(part, known);
  return known;
}

/** Node's own hash is much faster than `digest` on megabytes, but takes too long to load for the first frame. */
function hashIfLong(_key: string, value: unknown): unknown {
  if (typeof value !== 'string' || value.length < 100_000) return value;
  return process.getBuiltinModule('node:crypto').hash('sha1', value);
}

/** Who asks for what, the risk flags, and what a denial does or why it cannot be answered from here. */
export function requestHeading(
  session: Session,
  request: AgentRequest,
  board: Board,
  width: number,
): ScreenLine[] {
  const {requests, agent} = session;
  const asker = request.kind === 'permission' ? request.tool : agentName(agent);
  const details = [
    request.subagent && `subagent ${cleanLine(request.subagent)}`,
    requests.length > 1 && `${requests.indexOf(request) + 1} of ${requests.length}`,
  ];
  const title = [
    span(cleanLine(asker), request.kind === 'question' ? 'asking' : 'attention', true),
    span(` ${VERBS[request.body.type]}`),
    ...details.flatMap((detail) => (detail ? [span(` · ${detail}`, 'faint')] : [])),
  ];
  const risks = riskLabels(request, board.settings).map((label) => `! ${label}`);
  const riskSpans = risks.map((risk) => span(risk, 'danger', true));
  const flags = join(riskSpans, gap(2));
  const lines =
    lineWidth(title) + 2 + lineWidth(flags) <= width || risks.length === 0
      ? [clip(join([title, flags], gap(2)), width)]
      : [clip(title, width), ...paragraph(risks.join('  '), width, 'danger')];

  if (request.status === 'sent')
    return [...lines, ...paragraph('An answer was sent. The agent has not confirmed it yet.', width, 'good')];
  if (request.status !== 'open') return [...lines, ...paragraph(whyNot(request), width, 'attention')];
  // This is in the heading because a request can be denied before its end was on screen.
  return request.denialNote
    ? [...lines, ...paragraph(cleanLine(request.denialNote), width, 'accent')]
    : lines;
}

/** Why a request cannot be answered from here, and what to do instead. */
export function whyNot(request: AgentRequest): string {
  return `${cleanLine(request.whyNot ?? 'It can be answered only in its terminal.')} Press ⏎ to jump there.`;
}

let laidOut: {key: string; lines: LineList} | undefined;

/** A request's lines. The last result is remembered, since every frame asks for it again. */
export function cachedRequestLines(request: AgentRequest, model: Model, width: number): LineList {
  const risks = findRiskMatches(request, model.board.settings);
  const layoutMarkdown = model.conversationLayout?.layoutMarkdown;
  const key = `${fingerprint(request)}:${width}:${JSON.stringify(risks)}:${layoutMarkdown !== undefined}`;
  if (laidOut?.key !== key) laidOut = {key, lines: requestLines(request, width, risks, layoutMarkdown)};
  return laidOut.lines;
}

/** As much of a request as fits in `height`. `whole` says that no part which affects the outcome was cut. */
export function requestPreview(
  request: AgentRequest,
  model: Model,
  width: number,
  height: number,
): {lines: ScreenLine[]; whole: boolean} {
  const lines = cachedRequestLines(request, model, width).slice(0, height + 1);
  if (lines.length <= height) return {lines, whole: true};

  // A command's description and notes change nothing about what runs, so they may be cut off.
  const {body, context} = request;
  if (body.type === 'command') {
    const fields = request.fields.filter((field) => !isRemark(body, field));
    const essential = {...request, fields, context: context && {...context, notes: []}};
    const essentialLines = requestLines(essential, width, findRiskMatches(request, model.board.settings));
    if (essentialLines.slice(height, height + 1).length === 0)
      return {lines: lines.slice(0, height), whole: true};
  }
  const more = clip([span('… there is more: space opens it', 'attention')], width);
  return {lines: height > 1 ? [...lines.slice(0, height - 1), more] : lines.slice(0, height), whole: false};
}
