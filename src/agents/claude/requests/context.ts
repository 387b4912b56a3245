// What Claude Code's own dialog adds to a tool's input. The hook's payload has none of it, so it is worked out here.
import {resolve} from 'node:path';
import * as z from 'zod/mini';
import {diffFiles, toDiffParts} from '../../../approvals/model/diff.ts';
import type {RequestBody, RequestContext} from '../../../core/request.ts';
import {inspectFile} from '../../../system/inspect-file.ts';
import {commandContext} from '../../shared/command-context.ts';
import {MAX_READ_BYTES, notComparedWarning} from '../../shared/file-warnings.ts';
import {expandHome, type Folders, resolvePath, pathWarnings} from '../../shared/paths.ts';
import {writeContext} from '../../shared/write-context.ts';
import type {ToolInput} from '../transcript/tools.ts';
import {parseJson} from '../../../core/json.ts';

const NO_SANDBOX = {flag: 'no-sandbox', text: 'Runs outside the sandbox.'};

/** The context of a call whose input was read as `body`. */
export function describeContext(
  tool: string,
  input: ToolInput,
  body: RequestBody,
  folders: Folders,
): RequestContext | undefined {
  if (body.type === 'command') {
    const context = commandContext(body.command, folders);
    if (input.dangerouslyDisableSandbox !== true) return context;
    const warnings = [NO_SANDBOX, ...context.warnings];
    return {...context, warnings, replacesFields: ['dangerouslyDisableSandbox']};
  }
  if (body.type === 'file') return writeContext(body, folders);
  if (body.type === 'edit') return editContext(body, input.replace_all === true, folders);
  if (tool === 'NotebookEdit') return notebookContext(input, folders);
  if (tool === 'Workflow') return workflowContext(input, folders);
  if (tool === 'EnterWorktree' && typeof input.path === 'string')
    return {warnings: pathWarnings(resolvePath(input.path, folders), 'read')};
  if (!['Read', 'Glob', 'Grep'].includes(tool)) return undefined;

  const [start = '.'] = [input.file_path, input.path].filter((value) => typeof value === 'string');
  const resolved = resolvePath(start, folders);
  // A pattern can start with folders of its own, or be an absolute path.
  const base = tool === 'Glob' && typeof input.pattern === 'string' && /^[^*?[{]*\//.exec(input.pattern)?.[0];
  const searched = base ? resolvePath(/^[/~]/.test(base) ? base : `${start}/${base}`, folders) : resolved;
  const isElsewhere = start === '.' && !base && searched.name !== '.' && !searched.isOutside;
  return {
    warnings: pathWarnings(searched, 'read'),
    notes: isElsewhere ? [`Searches in ${searched.name}.`] : [],
  };
}

function editContext(
  {path, edits}: RequestBody & {type: 'edit'},
  replacesAll: boolean,
  folders: Folders,
): RequestContext {
  const resolved = resolvePath(path, folders);
  const {name} = resolved;
  const warnings = pathWarnings(resolved, 'write');
  const {before = '', after = ''} = edits[0] ?? {};
  const old = inspectFile(resolved.target, MAX_READ_BYTES);
  // An edit with nothing to replace creates the file.
  if (before === '' && old.kind === 'missing') return {path: name, warnings};

  // Claude Code matches with line endings as LF, and puts the file's own back.
  const text = old.kind === 'text' ? old.text.replaceAll('\r\n', '\n') : undefined;
  const edited = text === undefined ? undefined : applyEdit(text, before, after, replacesAll);
  if (text === undefined || !edited)
    return {path: name, warnings: [...warnings, notComparedWarning(name, old)]};
  if (edited.matches > 1)
    warnings.push({flag: 'replace-all', text: `This changes ${edited.matches} places in the file.`});
  return {
    warnings,
    files: [{title: name, diff: diffFiles(text, edited.text)}],
    replacesFields: ['replace_all'],
  };
}

/** The file as Claude Code's Edit tool would leave it, or undefined when that is not certain. */
function applyEdit(text: string, before: string, after: string, replacesAll: boolean) {
  if (before === '') return text.trim() === '' ? {text: after, matches: 1} : undefined;
  // Deleting a text that ends a line also deletes that line break.
  const takesLineBreak = after === '' && !before.endsWith('\n') && text.includes(`${before}\n`);
  const kept = text.split(takesLineBreak ? `${before}\n` : before);
  const matches = kept.length - 1;
  const isCertain =
    matches === text.split(before).length - 1 && (matches === 1 || (matches > 1 && replacesAll));
  return isCertain && matches * after.length <= MAX_READ_BYTES
    ? {text: kept.join(after), matches}
    : undefined;
}

/** A workflow's script. Claude Code prefers the one in `scriptPath` to the one in the input. */
function workflowContext({scriptPath, script}: ToolInput, folders: Folders): RequestContext | undefined {
  const notes = ["Only Claude Code's dialog shows what this workflow does."];
  if (typeof scriptPath !== 'string') return typeof script === 'string' ? undefined : {warnings: [], notes};
  // Claude Code drops "link/.." without following the link. For its file tools, it does so before the hook runs.
  const resolved = resolvePath(resolve(folders.cwd, expandHome(scriptPath)), folders);
  const warnings = pathWarnings(resolved, 'read');
  const file = inspectFile(resolved.target, MAX_READ_BYTES);
  if (file.kind !== 'text') return {warnings, notes};
  const files = [{title: resolved.name, diff: toDiffParts(' ', file.text, 1)}];
  return {warnings, files, replacesFields: ['scriptPath']};
}

function notebookContext(input: ToolInput, folders: Folders): RequestContext | undefined {
  const schema = z.object({
    notebook_path: z.string(),
    cell_id: z.optional(z.string()),
    new_source: z.string(),
    edit_mode: z._default(z.enum(['replace', 'insert', 'delete']), 'replace'),
  });
  const edit = schema.safeParse(input).data;
  if (!edit) return undefined;
  const {cell_id: id, edit_mode: mode} = edit;
  const resolved = resolvePath(edit.notebook_path, folders);
  const warnings = pathWarnings(resolved, 'write');
  const notebook = inspectFile(resolved.target, MAX_READ_BYTES);
  const old = mode === 'insert' ? '' : notebook.kind === 'text' ? cellSource(notebook.text, id) : undefined;
  if (old === undefined) return {warnings: [...warnings, notComparedWarning(resolved.name, notebook)]};

  if (mode === 'delete') warnings.push({flag: 'delete', text: `This will delete cell ${id}.`});
  const action =
    mode === 'insert' ? `insert a cell ${id ? `after cell ${id}` : 'at the start'}` : `${mode} cell ${id}`;
  const diff = diffFiles(old && `${old}\n`, mode === 'delete' ? '' : `${edit.new_source}\n`);
  const title = `${resolved.name}: ${action}`;
  return {warnings, files: [{title, diff}], replacesFields: Object.keys(schema.shape)};
}

/** A cell is named by its own id, or as `cell-N` by its index. */
function cellSource(json: string, id: string | undefined): string | undefined {
  const cell = z.object({id: z.optional(z.string()), source: z.union([z.string(), z.array(z.string())])});
  const notebook = parseJson(json, z.object({cells: z.array(cell)}));
  if (!notebook || !id) return undefined;
  const {cells} = notebook;
  const found = cells.find((each) => each.id === id) ?? cells[Number(/^cell-(\d+)$/.exec(id)?.[1])];
  return found && [found.source].flat().join('');
}
