import {cleanLine, digest} from '../../../core/text.ts';

export type ToolInput = Record<string, unknown>;

/** The field that says most about a call, for the tools that have one, in the order in which they are tried. */
const MAIN_FIELDS = [
  'command',
  'file_path',
  'notebook_path',
  'url',
  'pattern',
  'query',
  'skill',
  'description',
];

const WRITING_TOOLS = new Set(['Write', 'Edit', 'MultiEdit', 'NotebookEdit']);

function pickMainArgument(tool: string, input: ToolInput): string {
  // A plan reaches the hook, but not the transcript.
  if (tool === 'ExitPlanMode') return '';
  const [question] = Array.isArray(input.questions)
    ? (input.questions as ({question?: unknown} | null)[])
    : [];
  const argument = [question?.question, ...MAIN_FIELDS.map((name) => input[name])].find(
    (v) => typeof v === 'string',
  );
  return argument ?? (Object.keys(input).length > 0 ? JSON.stringify(input) : '');
}

/** One line about a call, with paths below `cwd` made relative. */
export function summarizeCall(tool: string, input: ToolInput, cwd: string): string {
  const argument = pickMainArgument(tool, input);
  const isBelow = input.command === undefined && cwd !== '' && argument.startsWith(`${cwd}/`);
  return cleanLine(isBelow ? argument.slice(cwd.length + 1) : argument);
}

/** A request carries no id of its call, so this key finds the call in the transcript. */
export function callKey(tool: string, input: ToolInput): string {
  return digest(`${tool} ${pickMainArgument(tool, input)}`);
}

/** Whether the tool changes the file that its call names. */
export function writesFile(tool: string): boolean {
  return WRITING_TOOLS.has(tool);
}
