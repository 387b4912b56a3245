import {cleanLine, digest} from '../../../core/text.ts';

export type ToolInput = Record<string, unknown>;

/** The field that says most about a call, for the tools that have one, in the order in which they are tried. */
const SUBJECT_FIELDS = [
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

function subjectOf(tool: string, input: ToolInput): string {
  // A plan reaches the hook, but not the transcript.
  if (tool === 'ExitPlanMode') return '';
  const [question] = Array.isArray(input.questions)
    ? (input.questions as ({question?: unknown} | null)[])
    : [];
  const subject = [question?.question, ...SUBJECT_FIELDS.map((name) => input[name])].find(
    (v) => typeof v === 'string',
  );
  return subject ?? (Object.keys(input).length > 0 ? JSON.stringify(input) : '');
}

/** One line about a call, with paths below `cwd` made relative. */
export function summarize(tool: string, input: ToolInput, cwd: string): string {
  const subject = subjectOf(tool, input);
  const isBelow = input.command === undefined && cwd !== '' && subject.startsWith(`${cwd}/`);
  return cleanLine(isBelow ? subject.slice(cwd.length + 1) : subject);
}

/** A request carries no id of its call, so this is how its line in the transcript is found. */
export function callKey(tool: string, input: ToolInput): string {
  return digest(`${tool} ${subjectOf(tool, input)}`);
}

/** Whether the tool changes the file that its call names. */
export function writesFile(tool: string): boolean {
  return WRITING_TOOLS.has(tool);
}
