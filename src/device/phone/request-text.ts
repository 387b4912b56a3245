import type {Question, Request, RequestBody} from '../../core/request.ts';
import {reveal} from '../../core/text.ts';

/** More than any push can hold, so that a huge request costs no more than a long one. */
const MAX_LENGTH = 4000;

/** Everything that a request asks, with invisible characters spelled out. */
export function requestText({tool, subagent, body, fields}: Request): string {
  const asker = subagent ? `${tool} (subagent ${subagent})` : tool;
  const asked =
    body.type === 'questions' ? bodyText(body) : [asker, bodyText(body)].filter(Boolean).join(': ');
  const lines = [asked, ...fields.map(({name, value}) => `${name}: ${value}`)];
  return reveal(lines.join('\n').slice(0, MAX_LENGTH));
}

function bodyText(body: RequestBody): string {
  switch (body.type) {
    case 'command':
      return body.command;
    case 'edit':
      return [
        body.path,
        ...body.edits.flatMap(({before, after}) => [marked('-', before), marked('+', after)]),
      ].join('\n');
    case 'patch':
      return `\n${body.patch}`;
    case 'file':
      return `${body.path}\n${marked('+', body.content)}`;
    case 'plan':
      return `\n${body.plan}`;
    case 'questions':
      return body.questions.map(questionText).join('\n\n');
    case 'input':
    case 'hidden':
      return '';
  }
}

function marked(sign: string, text: string): string {
  return `${sign} ${text.slice(0, MAX_LENGTH).replaceAll('\n', `\n${sign} `)}`;
}

function questionText({text, options}: Question): string {
  const lines = options.map(
    ({label, description}, index) => `${index + 1}. ${label}${description && `: ${description}`}`,
  );
  return [text, ...lines].join('\n');
}
