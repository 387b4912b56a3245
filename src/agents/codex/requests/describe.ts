import * as z from 'zod/mini';
import type {Question, AgentRequest, Answer, Offer} from '../../../core/request.ts';
import {cleanLine, digest, summarizePlan} from '../../../core/text.ts';
import {isObject} from '../../../core/json.ts';
import {commandContext} from '../../shared/command-context.ts';
import {toRequestFields, type Description} from '../../shared/payload.ts';
import {patchContext} from '../../shared/patch-context.ts';

/** The two tools that ask a person. The async one lets the turn go on. */
export const QUESTION_TOOLS = new Map<string, 'question' | 'later'>([
  ['request_user_input', 'question'],
  ['request_user_input_async', 'later'],
]);

const questionsSchema = z.lazy(() => {
  const text = z.optional(z.string());
  const option = z.union([z.string(), z.object({label: z.string(), description: text})]);
  return z.array(z.object({question: text, title: text, header: text, options: z.nullish(z.array(option))}));
});

/** Identifies a command or patch across hooks, rollouts and the daemon, which differ in trailing newlines. */
export const digestSubject = (text: string): string => digest(text.trim());

/** The files that a patch touches, as one line. */
export function listPatchedFiles(patch: string): string {
  const files = [...patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.*)$(?:\n\*\*\* Move to: (.*))?/gm)];
  return cleanLine(files.map(([, file, moved]) => (moved ? `${file} → ${moved}` : file)).join(', '));
}

/** A tool call that waits for a person. No part of its input is left out: what the body lacks is in `fields`. */
export function describe(tool: string, input: Record<string, unknown>): Description {
  const {command, ...others} = input;
  const questions = QUESTION_TOOLS.has(tool) ? parseQuestions(input.questions) : undefined;
  if (questions) {
    const summary = cleanLine(questions[0]?.text ?? '');
    return {kind: 'question', tool: 'Question', summary, body: {type: 'questions', questions}, fields: []};
  }
  const permission = {kind: 'permission', tool: cleanLine(tool, 80), fields: toFields(others)} as const;
  if (typeof command === 'string' && tool === 'Bash')
    return {...permission, summary: cleanLine(command), body: {type: 'command', command}};
  if (typeof command === 'string' && tool === 'apply_patch') {
    const summary = listPatchedFiles(command);
    return {...permission, tool: 'Patch', summary, body: {type: 'patch', patch: command}};
  }
  const fields = toFields(input);
  return {...permission, summary: cleanLine(fields[0]?.value ?? ''), body: {type: 'input'}, fields};
}

/** Adds what the disk says about a command or a patch. `project` is its thread's folder. */
export function withContext(description: Description, project: string): Description {
  const {body, fields} = description;
  if (body.type === 'patch')
    return {...description, context: patchContext(body.patch, {project, cwd: project}, {expandsHome: false})};
  if (body.type !== 'command') return description;
  const field = (name: string) => fields.find((each) => each.name === name)?.value;
  // The command runs on another machine, about which this disk says nothing.
  if (field('environmentId') !== undefined) return description;
  const context = commandContext(body.command, {project, cwd: field('cwd') ?? project});
  return {...description, context: {...context, replacesFields: ['cwd']}};
}

export function describePlan(plan: string): Description {
  const summary = summarizePlan(plan);
  return {kind: 'plan', tool: 'Plan', summary, body: {type: 'plan', plan}, fields: []};
}

/** The id of the request for a call that Codex has named. It is the same whichever source saw the call. */
export const toRequestId = (threadId: string, callId: string): string => `${threadId}-${digest(callId)}`;

function toFields(input: Record<string, unknown>): AgentRequest['fields'] {
  return toRequestFields(Object.entries(input).filter(([, value]) => value !== null && value !== undefined));
}

function parseQuestions(input: unknown): Question[] | undefined {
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

/** The tool with which the model asks for more access than its sandbox has. It fires no PermissionRequest hook. */
export const PERMISSIONS_TOOL = 'request_permissions';
export const PERMISSIONS_LABEL = 'Permissions';

export const PERMISSIONS_OFFER: Offer = {
  kind: 'rule',
  text: 'Grant these permissions for the rest of this session',
};

/** The request, from the tool's input or the daemon's parameters. Each permission gets a field of its own. */
export function describePermissions({reason, permissions, ...others}: Record<string, unknown>): Description {
  const wanted = listValues(isObject(permissions) ? permissions : {permissions}, '');
  const summary =
    typeof reason === 'string' && reason ? reason : wanted.map((pair) => pair.join(': ')).join(', ');
  const {fields} = describe(PERMISSIONS_LABEL, {reason, ...others});
  return {
    ...describe(PERMISSIONS_LABEL, {}),
    summary: cleanLine(summary),
    fields: [...fields, ...wanted.map(([name, value]) => ({name, value}))],
  };
}

/** Each value with the path of names that leads to it, such as `fileSystem.write`. A list gives one for each item. */
function listValues(value: unknown, name: string): [string, string][] {
  if (value === null || value === undefined) return [];
  const textOf = (item: unknown) => (typeof item === 'string' ? item : JSON.stringify(item));
  if (Array.isArray(value)) return value.map((item) => [name, textOf(item)]);
  if (!isObject(value)) return [[name, textOf(value)]];
  return Object.entries(value).flatMap(([key, inner]) => listValues(inner, name ? `${name}.${key}` : key));
}

/** The daemon takes the permissions that are granted, so a denial grants none. */
export function encodePermissions(permissions: Record<string, unknown>, answer: Answer): object {
  if (answer.decision !== 'allow') return {permissions: {}, scope: 'turn'};
  return {permissions, scope: answer.offers?.length ? 'session' : 'turn'};
}
