// Turns OpenCode's dialogs into the content of requests.
import path from 'node:path';
import type {AgentRequest, Offer, RequestBody, RequestContext} from '../../../core/request.ts';
import {cleanLine} from '../../../core/text.ts';
import {inspectFile} from '../../../system/inspect-file.ts';
import {commandContext} from '../../shared/command-context.ts';
import {MAX_READ_BYTES, notComparedWarning, rawChangeWarnings} from '../../shared/file-warnings.ts';
import {patchContext} from '../../shared/patch-context.ts';
import {expandHome, type Folders, pathWarnings, resolvePath} from '../../shared/paths.ts';
import {type Description, toRequestFields} from '../../shared/payload.ts';
import {writeContext} from '../../shared/write-context.ts';
import {parseEditDiff} from '../model/edit-diff.ts';
import type {Dialog, PermissionDialog, ToolCall} from '../model/events.ts';
import {
  asText,
  findCommand,
  findPatch,
  findPath,
  isShell,
  listWrittenFiles,
  nameTool,
  summarizeCall,
} from '../model/tools.ts';

export type DialogDescription = Description & Pick<AgentRequest, 'offers' | 'takesMessage' | 'whyNot'>;

/** `announced` is the tool call that asks, if it is known. `whyNot` is set for a dialog that only the terminal can answer. */
export function describeDialog(
  dialog: Dialog,
  announced: ToolCall | undefined,
  project: string,
  majorVersion: number,
): DialogDescription {
  if (dialog.kind === 'permission') {
    const offers = listOffers(dialog, majorVersion);
    const call = announced && matchCall(announced, dialog, project);
    // OpenCode cuts a command into pieces, which leave out what joins them.
    const isWhole = isShell(dialog.action) ? call && findCommand(call) !== undefined : call || !dialog.callId;
    const whyNot = isWhole ? null : 'OpenCode did not pass on all of this request.';
    return {...describePermission(dialog, call, project, majorVersion), offers, takesMessage: true, whyNot};
  }
  const common = {kind: 'question' as const, fields: [], offers: [], takesMessage: false};
  if (dialog.kind === 'form') {
    const whyNot = 'This form can be filled in only in the terminal.';
    return {...common, tool: 'Form', summary: cleanLine(dialog.title), body: {type: 'input'}, whyNot};
  }
  // OpenCode takes any text but "No" as a yes to leaving plan mode, so such a question takes only its options.
  const questions = dialog.questions.map(({key: _key, takesText, ...question}) => ({
    ...question,
    isChoiceOnly: !takesText,
  }));
  const summary = cleanLine(questions[0]?.text ?? '');
  return {...common, tool: 'Question', summary, body: {type: 'questions', questions}, whyNot: null};
}

/**
 * The call that the dialog is about, or undefined if the announced call is another. A plugin of the user's can rewrite a
 * call after it was announced, and some providers give several calls the same id.
 */
function matchCall(
  call: ToolCall,
  {action, resources, command, diff = ''}: PermissionDialog,
  project: string,
): ToolCall | undefined {
  if (isShell(call.tool) && command !== undefined) return {...call, input: {...call.input, command}};
  if (isShell(call.tool) && isShell(action))
    return resources.every((piece) => findCommand(call)?.includes(piece)) ? call : undefined;
  const names = listWrittenFiles(call)
    .flatMap((file) => [file, resolvePath(file, {project, cwd: project}).target])
    .map((file) => path.basename(file));
  if (action !== 'edit' || names.length === 0) return call;
  const content = call.tool === 'write' ? asText(call.input.content) : undefined;
  const added = diff
    .slice(diff.indexOf('\n@@'))
    .split('\n')
    .filter((line) => line.startsWith('+'));
  const lines = new Set(content?.split('\n').map((line) => line.trim()));
  const hasSameLines = content === undefined || added.every((line) => lines.has(line.slice(1).trim()));
  return hasSameLines && resources.every((file) => names.includes(path.basename(file))) ? call : undefined;
}

function describePermission(
  dialog: PermissionDialog,
  knownCall: ToolCall | undefined,
  project: string,
  majorVersion: number,
): Description {
  const {action, resources} = dialog;
  const call = knownCall ?? {tool: action, input: {}};
  const folders = {project, cwd: project};
  const {body, shown, context = {warnings: []}} = describeInput(call, dialog, folders, majorVersion);
  if (action === 'edit' && body.type === 'input') context.warnings = rawChangeWarnings(resources, folders);
  const fields = toRequestFields(Object.entries(call.input).filter(([name]) => !shown.includes(name)));
  const asked = resources.join(', ');
  if (action === 'external_directory')
    context.warnings.unshift({
      flag: 'outside-project',
      text: `This asks for access to ${asked}, outside the project.`,
    });
  else if (!knownCall || (action !== call.tool && (action !== 'edit' || body.type === 'input')))
    fields.push({name: 'permission', value: `${action} ${asked}`});
  if (body.type === 'input' && dialog.diff) fields.push({name: 'diff', value: dialog.diff});
  const summary = summarizeCall(call, project) || cleanLine(asked);
  return {kind: 'permission', tool: nameTool(call.tool), summary, body, fields, context};
}

/** A call's body and context, and the names of the input's fields that they show. */
function describeInput(
  call: ToolCall,
  {diff}: PermissionDialog,
  folders: Folders,
  majorVersion: number,
): {body: RequestBody; shown: string[]; context?: RequestContext} {
  const {tool, input} = call;
  const [command, patch, written] = [findCommand(call), findPatch(call), findPath(call)];
  // Version 1 takes "~" as the name of a folder in the project.
  const expandsHome = majorVersion !== 1;
  const expand = (file: string) => (expandsHome ? expandHome(file) : file);
  if (command !== undefined) {
    const cwd = path.resolve(folders.project, expand(asText(input.workdir) ?? ''));
    const context = {...commandContext(command, {...folders, cwd}), replacesFields: ['workdir']};
    return {body: {type: 'command', command}, shown: ['command'], context};
  }
  if (patch !== undefined)
    return {
      body: {type: 'patch', patch},
      shown: ['patchText'],
      context: patchContext(patch, folders, {expandsHome}),
    };
  if (written === undefined) return {body: {type: 'input'}, shown: []};

  // Only version 1 follows the link in an absolute path with "link/..".
  const normal = majorVersion === 1 && path.isAbsolute(written) ? written : path.normalize(expand(written));
  // A "~" that is still there is not the home folder.
  const file = normal.startsWith('~') ? path.join(folders.project, normal) : normal;
  const [content, before, after] = [input.content, input.oldString, input.newString].map(asText);
  if (tool === 'write' && content !== undefined) {
    const body = {type: 'file', path: file, content} as const;
    return {body, shown: ['filePath', 'path', 'content'], context: writeContext(body, folders)};
  }
  const resolved = resolvePath(file, folders);
  if (tool !== 'edit' || before === undefined || after === undefined)
    return {body: {type: 'input'}, shown: [], context: {warnings: pathWarnings(resolved, 'read')}};

  const context: RequestContext = {path: resolved.name, warnings: pathWarnings(resolved, 'write')};
  const old = inspectFile(resolved.target, MAX_READ_BYTES);
  const text = old.kind === 'text' ? old.text : '';
  // An edit with nothing to replace creates the file, and its input says all.
  const parts = diff && before ? parseEditDiff(diff, text) : [];
  if (parts.length > 0)
    Object.assign(context, {files: [{title: resolved.name, diff: parts}], replacesFields: ['replaceAll']});
  else if (before) context.warnings.push(notComparedWarning(resolved.name, old));
  const places = input.replaceAll === true && before ? text.split(before).length - 1 : 0;
  if (places > 1)
    context.warnings.push({flag: 'replace-all', text: `This changes ${places} places in the file.`});
  return {
    body: {type: 'edit', path: file, edits: [{before, after}]},
    shown: ['filePath', 'path', 'oldString', 'newString'],
    context,
  };
}

/** OpenCode grants all of its patterns or none, so they are one offer. */
function listOffers({action, alwaysPatterns}: PermissionDialog, majorVersion: number): Offer[] {
  if (alwaysPatterns.length === 0) return [];
  const duration = majorVersion === 1 ? 'until OpenCode restarts' : 'permanently, in this project';
  const name = isShell(action) ? 'command' : action === 'external_directory' ? 'folder' : action;
  if (alwaysPatterns.includes('*')) return [{kind: 'mode', text: `Allow every ${name} ${duration}`}];
  const patterns = [...new Set(alwaysPatterns)].map((pattern) => `\`${pattern}\``).join(', ');
  return [{kind: name === 'folder' ? 'folder' : 'rule', text: `Allow ${name} ${patterns} ${duration}`}];
}

/** What a denial does besides refusing the request. `otherCount` counts the other permissions that its session waits for. */
export function describeDenial(
  dialog: Dialog,
  isSubagent: boolean,
  otherCount: number,
  majorVersion: number,
): string {
  const ends = isSubagent ? 'ends the subagent' : 'ends the turn';
  if (dialog.kind !== 'permission') return `Declining ${ends}.`;
  if (otherCount === 0) return `A denial without a message ${ends}.`;
  const others = `A denial also denies ${otherCount === 1 ? 'the other request' : `the ${otherCount} other requests`}`;
  // Version 1 passes the message to one request, and denies the others without it.
  return majorVersion === 1 ? `${others}, and ${ends}.` : `${others}. Without a message, it ${ends}.`;
}
