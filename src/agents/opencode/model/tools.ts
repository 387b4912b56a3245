import type {ConversationItem, FileChange} from '../../../core/conversation.ts';
import {cleanLine} from '../../../core/text.ts';
import type {ToolCall} from './events.ts';

/** The field that says most about a call, in the order in which they are tried. */
const MAIN_FIELDS = ['pattern', 'filePath', 'path', 'url', 'query', 'description', 'name', 'id', 'code'];
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)$/gm;

export const asText = (value: unknown) => (typeof value === 'string' ? value : undefined);

/** The tool is `bash` in version 1, and `shell` in version 2. */
export const isShell = (name: string) => name === 'bash' || name === 'shell';

export const findCommand = ({tool, input}: ToolCall) => (isShell(tool) ? asText(input.command) : undefined);

export const findPatch = ({tool, input}: ToolCall) =>
  tool === 'apply_patch' || tool === 'patch' ? asText(input.patchText) : undefined;

export const findPath = ({input}: ToolCall) => asText(input.filePath ?? input.path);

export function listWrittenFiles(call: ToolCall): string[] {
  if (call.tool === 'edit' || call.tool === 'write') return [findPath(call) ?? ''];
  return [...(findPatch(call) ?? '').matchAll(PATCHED_FILE)].map(([, file = '']) => file.trim());
}

/** OpenCode's own tools are capitalised, like those of the other agents. */
export function nameTool(tool: string): string {
  return tool === 'apply_patch'
    ? 'Patch'
    : cleanLine(
        tool.replace(/^[a-z](?=[a-z]+$)/, (first) => first.toUpperCase()),
        80,
      );
}

function shortenPath(file: string, cwd: string): string {
  return cwd !== '' && file.startsWith(`${cwd}/`) ? file.slice(cwd.length + 1) : file;
}

/** One line about a call. */
export function summarizeCall(call: ToolCall, cwd: string): string {
  const {input} = call;
  const [question] = Array.isArray(input.questions)
    ? (input.questions as ({question?: unknown} | null)[])
    : [];
  const files = listWrittenFiles(call).map((file) => shortenPath(file, cwd));
  const field = [question?.question, ...MAIN_FIELDS.map((name) => input[name])].map(asText).find(Boolean);
  const other = field ? shortenPath(field, cwd) : Object.keys(input).length > 0 ? JSON.stringify(input) : '';
  return cleanLine(findCommand(call) ?? (files.join(', ') || other));
}

/** A call as a step of the conversation. Both versions name its status alike. */
export function toToolItem(
  call: ToolCall,
  status: string,
  changes: FileChange[],
  cwd: string,
): ConversationItem {
  return {
    kind: 'tool',
    tool: nameTool(call.tool),
    summary: summarizeCall(call, cwd),
    status: status === 'completed' ? 'done' : status === 'error' ? 'failed' : 'started',
    changes: changes.map((change) => ({...change, path: cleanLine(shortenPath(change.path, cwd))})),
  };
}
