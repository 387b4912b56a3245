import * as z from 'zod/mini';
import type {Request, RequestBody} from '../../core/request.ts';
import {cleanLine, summarizePlan} from '../../core/text.ts';
import {summarize, type ToolInput} from './tools.ts';

const text = z.string();
const question = z.object({
  question: text,
  header: z._default(text, ''),
  options: z.array(z.object({label: text, description: z._default(text, '')})),
  multiSelect: z._default(z.boolean(), false),
});

/** A body, and the input fields that it shows. */
type Reading = {body: RequestBody; shown: string[]} | undefined;

function reading<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
  toBody: (input: z.infer<z.ZodMiniObject<Shape>>) => RequestBody,
) {
  return (input: ToolInput): Reading => {
    const parsed = z.object(shape).safeParse(input).data;
    return parsed && {body: toBody(parsed), shown: Object.keys(shape)};
  };
}

const readCommand = reading({command: text}, ({command}) => ({type: 'command', command}));

const READERS = new Map([
  ['Bash', readCommand],
  ['PowerShell', readCommand],
  [
    'Write',
    reading({file_path: text, content: text}, ({file_path, content}) => ({
      type: 'file',
      path: file_path,
      content,
    })),
  ],
  [
    'Edit',
    reading({file_path: text, old_string: text, new_string: text}, (edit) => ({
      type: 'edit',
      path: edit.file_path,
      edits: [{before: edit.old_string, after: edit.new_string}],
    })),
  ],
  ['ExitPlanMode', reading({plan: text, planFilePath: z.optional(text)}, ({plan}) => ({type: 'plan', plan}))],
  [
    'AskUserQuestion',
    reading({questions: z.array(question)}, ({questions}) => ({
      type: 'questions',
      questions: questions.map(({question: asked, multiSelect, ...rest}) => ({
        text: asked,
        multiple: multiSelect,
        ...rest,
      })),
    })),
  ],
]);

const KINDS = new Map<string, Request['kind']>([
  ['AskUserQuestion', 'question'],
  ['ExitPlanMode', 'plan'],
]);

/** A tool call in the board's terms. Whatever the body does not show is in `fields`, so nothing is allowed unread. */
export function describeCall(
  tool: string,
  input: ToolInput,
  cwd: string,
): Pick<Request, 'kind' | 'tool' | 'summary' | 'body' | 'fields'> {
  const {body, shown} = READERS.get(tool)?.(input) ?? {body: {type: 'input'}, shown: []};
  const fields = Object.entries(input)
    .filter(([name, value]) => !shown.includes(name) && !(name === 'replace_all' && value === false))
    .map(([name, value]) => ({
      name,
      value: typeof value === 'string' ? value : JSON.stringify(value, null, 2),
    }));
  const summary = body.type === 'plan' ? summarizePlan(body.plan) : summarize(tool, input, cwd);
  return {kind: KINDS.get(tool) ?? 'permission', tool: cleanLine(tool), summary, body, fields};
}
