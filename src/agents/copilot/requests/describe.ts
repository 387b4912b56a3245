import {diffFiles} from '../../../approvals/model/diff.ts';
import type {Question, RequestContext} from '../../../core/request.ts';
import {capitalize, cleanLine, summarizePlan} from '../../../core/text.ts';
import {commandContext} from '../../shared/command-context.ts';
import {shortenPath} from '../../shared/conversation.ts';
import {type Folders, pathWarnings, resolvePath} from '../../shared/paths.ts';
import {type Description, toRequestFields} from '../../shared/payload.ts';
import {asList, asObject, asText, type SessionLine} from '../files.ts';

/** The tools that wait for a person while they run. Their dialogs write no other line. */
export const ASKING_TOOLS = new Set(['ask_user', 'exit_plan_mode']);

/** The keys of a permission request that are Copilot's bookkeeping, or repeat what the body shows. */
const OMITTED_KEYS =
  /^(?:kind|toolCallId|shellType|command(?:s|Segments)|possible(?:Paths|Urls)|resolvedPaths?|hasWriteFileRedirection|canOfferSessionApproval|fullCommandText|fileName|diff|newFileContents|fileEdits)$/;
const SUMMARY_KEYS = ['command', 'path', 'pattern', 'url', 'message', 'description', 'query', 'intention'];

/** Names for the tools whose own would read badly. `local_shell` is a `!command`. */
const TOOL_NAMES = new Map([
  ['ask_user', 'Question'],
  ['exit_plan_mode', 'Plan'],
  ['local_shell', 'Shell'],
]);

/** A tool call as its name and one line. */
export function summarizeCall(tool: string, input: unknown): {tool: string; summary: string} {
  const values = asObject(input);
  const texts = [...SUMMARY_KEYS.map((key) => values[key]), ...Object.values(values), input].map(asText);
  return {
    tool: TOOL_NAMES.get(tool) ?? cleanLine(capitalize(tool), 80),
    summary: cleanLine(texts.find(Boolean) ?? ''),
  };
}

/** The request that a line opened. No part of it is left out: what the body lacks is in `fields`. */
export function describeRequest({type, data}: SessionLine, cwd: string): Description {
  if (type === 'permission.requested')
    return describePermission(asObject(data.permissionRequest), {project: cwd, cwd});
  const input = asObject(data.arguments);
  if (data.toolName === 'exit_plan_mode') {
    const plan = asText(input.summary);
    return {kind: 'plan', tool: 'Plan', summary: summarizePlan(plan), body: {type: 'plan', plan}, fields: []};
  }
  const message = asText(input.message ?? input.question);
  const body = {type: 'questions', questions: listQuestions(message, input)} as const;
  return {kind: 'question', tool: 'Question', summary: cleanLine(message), body, fields: []};
}

function describePermission(request: Record<string, unknown>, folders: Folders): Description {
  const entries = Object.entries(request).filter(([key, value]) => !OMITTED_KEYS.test(key) && value !== null);
  const common = {kind: 'permission', fields: toRequestFields(entries)} as const;
  if (request.kind === 'shell') {
    const command = asText(request.fullCommandText);
    const context = commandContext(command, {
      ...folders,
      cwd: asText(request.resolvedWorkingDirectory) || folders.cwd,
    });
    if (request.requestSandboxBypass)
      context.warnings.unshift({flag: 'no-sandbox', text: 'Runs outside the sandbox.'});
    const tool = request.shellType === 'powershell' ? 'PowerShell' : 'Bash';
    return {...common, tool, summary: cleanLine(command), body: {type: 'command', command}, context};
  }
  if (request.kind === 'write') {
    const file = asText(request.fileName);
    const body = {type: 'patch', patch: asText(request.diff)} as const;
    const context = describeEdits(file, asList(request.fileEdits), folders);
    return {...common, tool: 'Edit', summary: shortenPath(file, folders.project), body, context};
  }
  const call = summarizeCall(
    asText(request.toolName ?? request.kind),
    request.args ?? request.toolArgs ?? Object.fromEntries(entries),
  );
  const warnings =
    request.kind === 'read' ? pathWarnings(resolvePath(asText(request.path), folders), 'read') : [];
  return {...common, ...call, body: {type: 'input'}, context: {warnings}};
}

/** Copilot gives each file as it is and as it would be. If a content is missing, its own diff is shown instead. */
function describeEdits(file: string, edits: unknown[], folders: Folders): RequestContext {
  const pairs = edits.map(asObject).map(({before, after}) => [asObject(before), asObject(after)] as const);
  const paths = new Set([file, ...pairs.flat().map(({path}) => asText(path))].filter(Boolean));
  const warnings = [...paths].flatMap((path) => pathWarnings(resolvePath(path, folders), 'write'));
  const isComplete =
    pairs.length > 0 && pairs.flat().every(({path, content}) => !path || typeof content === 'string');
  if (!isComplete) return {warnings};
  const files = pairs.map(([before, after]) => {
    const names = new Set(
      [before, after].flatMap(({path}) => (path ? resolvePath(asText(path), folders).name : [])),
    );
    const title = [...names].join(' → ') + (after.path ? '' : ' (deleted)');
    return {title, diff: diffFiles(asText(before.content), asText(after.content))};
  });
  return {warnings, files};
}

/** A form is a JSON schema, and each of its fields becomes a question. Older versions give a list of `choices`. */
function listQuestions(message: string, input: Record<string, unknown>): Question[] {
  const fields = Object.entries(asObject(asObject(input.requestedSchema).properties));
  if (fields.length === 0) fields.push(['', {enum: input.choices}]);
  return fields.map(([name, value], index) => {
    const field = asObject(value);
    const header = asText(field.title) || name;
    const text = [index === 0 ? message : header, asText(field.description)].filter(Boolean).join('\n');
    const {type, enum: values, enumNames, oneOf, anyOf} = asObject(field.items ?? field);
    const labels = type === 'boolean' ? ['Yes', 'No'] : asList(enumNames ?? values ?? oneOf ?? anyOf);
    const options = labels.map((label) => ({label: asText(asObject(label).title ?? label), description: ''}));
    return {text, header, options, multiple: field.type === 'array'};
  });
}
