import type {Board} from '../../core/board.ts';
import type {Request, RequestBody} from '../../core/request.ts';
import {risksOf} from '../../core/risks.ts';
import type {Session} from '../../core/session.ts';
import {cleanLine, digest} from '../../core/text.ts';
import {clip, gap, join, type Line, lineWidth, span} from '../text/line.ts';
import {paragraph} from '../text/pieces.ts';
import {isRemark, requestLines} from './request-body.ts';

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

// A body may run to megabytes, and every frame asks for these again.
const digests = new WeakMap<object, string>();
const flagged = new WeakMap<RequestBody, {risks: object; names: string[]}>();

/** Differs whenever anything that a person would read differs. */
export function fingerprintOf({id, tool, body, fields, offers}: Request): string {
  return [id, tool, ...[body, fields, offers].map(digestOf)].join(':');
}

function digestOf(part: object): string {
  const known = digests.get(part) ?? digest(JSON.stringify(part));
  digests.set(part, known);
  return known;
}

/** The names of the risks that a request's command raises. */
export function riskFlags({body}: Request, {approvals}: Board['settings']): string[] {
  if (body.type !== 'command') return [];
  const known = flagged.get(body);
  const names = known?.risks === approvals.risks ? known.names : risksOf(body.command, approvals.risks);
  flagged.set(body, {risks: approvals.risks, names});
  return names;
}

/** Who asks for what, the risk flags, and why it cannot be answered from here. */
export function requestHeading(session: Session, request: Request, board: Board, width: number): Line[] {
  const {requests, agent} = session;
  const asker = request.kind === 'permission' ? request.tool : agent.charAt(0).toUpperCase() + agent.slice(1);
  const facts = [
    request.subagent && `subagent ${cleanLine(request.subagent)}`,
    requests.length > 1 && `${requests.indexOf(request) + 1} of ${requests.length}`,
  ];
  const title = [
    span(cleanLine(asker), request.kind === 'question' ? 'asking' : 'attention', true),
    span(` ${VERBS[request.body.type]}`),
    ...facts.flatMap((fact) => (fact ? [span(` · ${fact}`, 'faint')] : [])),
  ];
  const risks = riskFlags(request, board.settings).map((name) => `! ${cleanLine(name)}`);
  const flags = join(
    risks.map((risk) => span(risk, 'danger', true)),
    gap(2),
  );
  const lines =
    lineWidth(title) + 2 + lineWidth(flags) <= width || risks.length === 0
      ? [clip(join([title, flags], gap(2)), width)]
      : [clip(title, width), ...paragraph(risks.join('  '), width, 'danger')];

  if (request.status === 'sent')
    return [...lines, ...paragraph('An answer was sent. The agent has not confirmed it yet.', width, 'good')];
  return request.status === 'open' ? lines : [...lines, ...paragraph(whyNot(request), width, 'attention')];
}

/** Why a request cannot be answered from here, and what to do instead. */
export function whyNot(request: Request): string {
  return `${cleanLine(request.whyNot ?? 'It can be answered only in its terminal.')} Press ⏎ to jump there.`;
}

let laidOut: {key: string; lines: Line[]; rest: Iterator<Line>} | undefined;

/** A request's lines, at least the first `count`. The last one is remembered, since every frame asks for it again. */
export function requestText(request: Request, width: number, count = Infinity): Line[] {
  const key = `${fingerprintOf(request)}:${width}`;
  if (laidOut?.key !== key) laidOut = {key, lines: [], rest: requestLines(request, width)};
  while (laidOut.lines.length < count) {
    const {done, value} = laidOut.rest.next();
    if (done) break;
    laidOut.lines.push(value);
  }
  return laidOut.lines;
}

/** As much of a request as fits in that height, and whether that is all that decides what happens. */
export function requestPreview(
  request: Request,
  width: number,
  height: number,
): {lines: Line[]; whole: boolean} {
  const lines = requestText(request, width, height + 1);
  if (lines.length <= height) return {lines, whole: true};

  const fields = request.fields.filter((field) => !isRemark(request.body, field));
  if (fields.length < request.fields.length) {
    const binding = requestLines({...request, fields}, width);
    const isCut = Array.from({length: height + 1}, () => binding.next().done).at(-1) !== true;
    if (!isCut) return {lines: lines.slice(0, height), whole: true};
  }
  const more = clip([span('… there is more: space opens it', 'attention')], width);
  return {lines: height > 1 ? [...lines.slice(0, height - 1), more] : lines.slice(0, height), whole: false};
}
