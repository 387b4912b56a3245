import {
  type AgentRequest,
  type DiffPart,
  fieldsToShow,
  type Question,
  type RequestBody,
} from '../../core/request.ts';
import {reveal} from '../../core/text.ts';

/** More than any push can hold, so that a huge request costs no more than a long one. */
const MAX_LENGTH = 4000;

/** Shell profiles, agents' settings and other files outside a project often hold tokens too. */
const PRIVATE_FILE_FLAGS = new Set(['secret-file', 'sensitive-file', 'outside-project']);

/** Whether the request shows lines of a file that may hold secrets. Those lines are not sent to the phone. */
export function withholdsLines({body, context}: AgentRequest): boolean {
  // A patch that Codex finds inside a command has no context, so its paths were not checked.
  if (!context) return body.type === 'patch';
  const changesFile = ['file', 'edit', 'patch'].includes(body.type);
  const flags = context.warnings.map(({flag}) => flag);
  // A notebook's cell that could not be compared is in the request's fields.
  const showsLines = changesFile || context.files !== undefined || flags.includes('not-compared');
  return showsLines && flags.some((flag) => PRIVATE_FILE_FLAGS.has(flag));
}

/** Everything that a request asks, after its warnings, with invisible characters spelled out. */
export function formatPushRequest(request: AgentRequest): string {
  const {tool, subagent, body, context} = request;
  const asker = subagent ? `${tool} (subagent ${subagent})` : tool;
  const content = contentText(request);
  const fields = withholdsLines(request) ? [] : fieldsToShow(request);
  const lines = [
    ...(context?.warnings ?? []).map(({text}) => `! ${text}`),
    body.type === 'questions' ? content : [asker, content].filter(Boolean).join(': '),
    ...fields.map(({name, value}) => `${name}: ${value}`),
    ...(context?.notes ?? []),
  ];
  return reveal(lines.join('\n').slice(0, MAX_LENGTH));
}

function contentText(request: AgentRequest): string {
  const {body, context} = request;
  if (withholdsLines(request)) {
    const titles = context?.files?.map(({title}) => title) ?? [request.summary];
    return [...titles, '(Its lines are shown only on the board.)'].join('\n');
  }
  if (!context?.files) return bodyText('path' in body ? {...body, path: context?.path ?? body.path} : body);
  return context.files
    .flatMap(({title, diff}) => [title, ...diff.slice(0, MAX_LENGTH).map(diffText)])
    .join('\n');
}

function diffText({sign, line, text}: DiffPart): string {
  if (line === null) return prefixLines(sign, text);
  const lines = text.slice(0, MAX_LENGTH).split('\n');
  return lines.map((each, index) => `${line + index} ${sign} ${each}`).join('\n');
}

function bodyText(body: RequestBody): string {
  switch (body.type) {
    case 'command':
      return body.command;
    case 'edit':
      return [
        body.path,
        ...body.edits.flatMap(({before, after}) => [prefixLines('-', before), prefixLines('+', after)]),
      ].join('\n');
    case 'patch':
      return `\n${body.patch}`;
    case 'file':
      return `${body.path}\n${prefixLines('+', body.content)}`;
    case 'plan':
      return `\n${body.plan}`;
    case 'questions':
      return body.questions.map(questionText).join('\n\n');
    case 'input':
    case 'hidden':
      return '';
  }
}

function prefixLines(sign: string, text: string): string {
  return `${sign} ${text.slice(0, MAX_LENGTH).replaceAll('\n', `\n${sign} `)}`;
}

function questionText({text, options}: Question): string {
  const lines = options.map(
    ({label, description}, index) => `${index + 1}. ${label}${description && `: ${description}`}`,
  );
  return [text, ...lines].join('\n');
}
