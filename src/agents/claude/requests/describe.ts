import path from 'node:path';
import * as z from 'zod/mini';
import type {AgentRequest, RequestBody} from '../../../core/request.ts';
import {cleanLine, summarizePlan} from '../../../core/text.ts';
import type {Folders} from '../../shared/paths.ts';
import {describeContext} from './context.ts';
import {type Grant, toGrants} from './offers.ts';
import {askRuleNotes, readPermissionSettings} from './permission-settings.ts';
import {PLAN_CONTEXT, planGrants} from './plan.ts';
import {summarizeCall, type ToolInput} from '../transcript/tools.ts';
import {toRequestFields, type Description} from '../../shared/payload.ts';

const text = z.string();
const question = z.object({
  question: text,
  header: z._default(text, ''),
  options: z.array(z.object({label: text, description: z._default(text, '')})),
  multiSelect: z._default(z.boolean(), false),
});

/** A body, and the input fields that it shows. */
type ParsedBody = {body: RequestBody; shown: string[]} | undefined;

function defineBodyParser<Shape extends z.core.$ZodLooseShape>(
  shape: Shape,
  toBody: (input: z.infer<z.ZodMiniObject<Shape>>) => RequestBody,
) {
  return (input: ToolInput): ParsedBody => {
    const parsed = z.object(shape).safeParse(input).data;
    return parsed && {body: toBody(parsed), shown: Object.keys(shape)};
  };
}

const parseCommand = defineBodyParser({command: text}, ({command}) => ({type: 'command', command}));

const BODY_PARSERS = new Map([
  ['Bash', parseCommand],
  ['PowerShell', parseCommand],
  ['Monitor', parseCommand],
  [
    'Write',
    defineBodyParser({file_path: text, content: text}, ({file_path, content}) => ({
      type: 'file',
      path: file_path,
      content,
    })),
  ],
  [
    'Edit',
    defineBodyParser({file_path: text, old_string: text, new_string: text}, (edit) => ({
      type: 'edit',
      path: edit.file_path,
      edits: [{before: edit.old_string, after: edit.new_string}],
    })),
  ],
  [
    'ExitPlanMode',
    defineBodyParser({plan: text, planFilePath: z.optional(text)}, ({plan}) => ({type: 'plan', plan})),
  ],
  [
    'AskUserQuestion',
    defineBodyParser({questions: z.array(question)}, ({questions}) => ({
      type: 'questions',
      questions: questions.map(({question: asked, multiSelect, ...rest}) => ({
        text: asked,
        multiple: multiSelect,
        ...rest,
      })),
    })),
  ],
]);

const KINDS = new Map<string, AgentRequest['kind']>([
  ['AskUserQuestion', 'question'],
  ['ExitPlanMode', 'plan'],
]);

/** A tool call in the board's terms. Whatever the body does not show is in `fields`, so nothing is allowed unread. */
export function describeCall(tool: string, input: ToolInput, project: string): Description {
  const {body, shown} = BODY_PARSERS.get(tool)?.(input) ?? {body: {type: 'input'}, shown: []};
  const fields = toRequestFields(
    Object.entries(input).filter(
      ([name, value]) => !shown.includes(name) && !(name === 'replace_all' && value === false),
    ),
  );
  const summary = summarizeRequest(tool, input, body, project);
  return {kind: KINDS.get(tool) ?? 'permission', tool: cleanLine(tool), summary, body, fields};
}

function summarizeRequest(tool: string, input: ToolInput, body: RequestBody, project: string): string {
  if (body.type === 'plan') return summarizePlan(body.plan);
  // Claude Code also asks when the model has not written the plan's file.
  if (tool === 'ExitPlanMode') return 'Exit plan mode';
  return summarizeCall(tool, input, project);
}

/** The session that asks, and what it suggests for "always". */
interface Requester extends Folders {
  pid: number;
  configDir: string;
  suggestions: unknown[];
}

/** The worktree that the session or its subagent has entered. Claude Code still names the main checkout as the project. */
function findWorktree({project, cwd}: Folders): string | undefined {
  const [first, second, name] = path.relative(project, cwd).split(path.sep);
  return first === '.claude' && second === 'worktrees' && name
    ? path.join(project, first, second, name)
    : undefined;
}

/** `describeCall`, with the context that is found on disk and with what "always" can grant. */
export function describeRequest(
  tool: string,
  input: ToolInput,
  requester: Requester,
): {described: Description; grants: Grant[]} {
  const {cwd, configDir, suggestions} = requester;
  const worktree = findWorktree(requester);
  const project = worktree ?? requester.project;
  const call = describeCall(tool, input, project);
  const readSettings = () => readPermissionSettings(configDir, requester.project);
  if (call.kind === 'plan')
    return {described: {...call, context: PLAN_CONTEXT}, grants: planGrants(requester.pid, readSettings())};

  let context = describeContext(tool, input, call.body, {project, cwd});
  // Claude Code suggests nothing when an "ask" rule is the reason for its dialog.
  const mayBeRule = call.kind === 'permission' && suggestions.length === 0;
  const notes = mayBeRule ? askRuleNotes(tool, input, project, readSettings()) : [];
  if (worktree && context) notes.push(`In the worktree ${path.basename(worktree)}.`);
  if (notes.length > 0) context = {warnings: [], ...context, notes: [...notes, ...(context?.notes ?? [])]};
  return {described: {...call, context}, grants: toGrants(suggestions)};
}
