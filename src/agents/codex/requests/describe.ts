import * as z from 'zod/mini';
import type {Question, AgentRequest} from '../../../core/request.ts';
import {cleanLine, digest, summarizePlan} from '../../../core/text.ts';
import {commandContext} from '../../shared/command-context.ts';
import {patchContext} from './patch-context.ts';

/** What is asked, apart from who can answer it. */
export type Description = Pick<AgentRequest, 'kind' | 'tool' | 'summary' | 'body' | 'fields' | 'context'>;

/** The two tools that ask a person. The second lets the turn go on. */
export const QUESTION_TOOLS = new Map<string, 'question' | 'later'>([
  ['request_user_input', 'question'],
  ['request_user_input_async', 'later'],
]);

const questionsSchema = z.lazy(() => {
  const text = z.optional(z.string());
  const option = z.union([z.string(), z.object({label: z.string(), description: text})]);
  return z.array(z.object({question: text, title: text, header: text, options: z.nullish(z.array(option))}));
});

/** Names a command or patch alike in hooks, rollouts and the daemon, which differ in trailing newlines. */
export const subjectOf = (text: string): string => digest(text.trim());

/** The files that a patch touches, as one line. */
export function filesOf(patch: string): string {
  const files = [...patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.*)$(?:\n\*\*\* Move to: (.*))?/gm)];
  return cleanLine(files.map(([, file, moved]) => (moved ? `${file} → ${moved}` : file)).join(', '));
}

/** A tool call that waits for a person. No part of its input is left out: what the body lacks is in `fields`. */
export function describe(tool: string, input: Record<string, unknown>): Description {
  const {command, ...others} = input;
  const questions = QUESTION_TOOLS.has(tool) ? questionsOf(input.questions) : undefined;
  if (questions) {
    const summary = cleanLine(questions[0]?.text ?? '');
    return {kind: 'question', tool: 'Question', summary, body: {type: 'questions', questions}, fields: []};
  }
  const permission = {kind: 'permission', tool: cleanLine(tool, 80), fields: fieldsOf(others)} as const;
  if (typeof command === 'string' && tool === 'Bash')
    return {...permission, summary: cleanLine(command), body: {type: 'command', command}};
  if (typeof command === 'string' && tool === 'apply_patch')
    return {...permission, tool: 'Patch', summary: filesOf(command), body: {type: 'patch', patch: command}};
  const fields = fieldsOf(input);
  return {...permission, summary: cleanLine(fields[0]?.value ?? ''), body: {type: 'input'}, fields};
}

/** Adds what the disk says about a command or a patch. `project` is its thread's folder. */
export function withContext(description: Description, project: string): Description {
  const {body, fields} = description;
  if (body.type === 'patch')
    return {...description, context: patchContext(body.patch, {project, cwd: project})};
  if (body.type !== 'command') return description;
  const field = (name: string) => fields.find((each) => each.name === name)?.value;
  // The command runs on another machine, about which this disk says nothing.
  if (field('environmentId') !== undefined) return description;
  const context = commandContext(body.command, {project, cwd: field('cwd') ?? project});
  return {...description, context: {...context, replacesFields: ['cwd']}};
}

/** A plan that the model has proposed. */
export function describePlan(plan: string): Description {
  const summary = summarizePlan(plan);
  return {kind: 'plan', tool: 'Plan', summary, body: {type: 'plan', plan}, fields: []};
}

/** A request that, as it stands, only the terminal can answer. */
export function requestOf(description: Description, id: string, openedAtMs: number): AgentRequest {
  return {
    ...description,
    offers: [],
    takesMessage: false,
    status: 'terminal-only',
    whyNot: null,
    id,
    openedAtMs,
    subagent: null,
  };
}

/** The id of the request for a call that Codex has named. It is the same whichever source saw the call. */
export const requestIdOf = (threadId: string, callId: string): string => `${threadId}-${digest(callId)}`;

function fieldsOf(input: Record<string, unknown>): AgentRequest['fields'] {
  return Object.entries(input)
    .filter(([, value]) => value !== null && value !== undefined)
    .map(([name, value]) => ({
      name,
      value: typeof value === 'string' ? value : JSON.stringify(value, null, 2),
    }));
}

function questionsOf(input: unknown): Question[] | undefined {
  return questionsSchema.safeParse(input).data?.map(({question, title, header = '', options}) => ({
    text: question ?? title ?? '',
    header,
    options: (options ?? []).map((option) =>
      typeof option === 'string'
        ? {label: option, description: ''}
        : {label: option.label, description: option.description ?? ''},
    ),
    multiple: false,
  }));
}
