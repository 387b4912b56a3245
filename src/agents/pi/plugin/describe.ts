// Describes a dialog of another extension as a request.
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {bestEffort} from '../../../core/errors.ts';
import {pickTexts} from '../../../core/json.ts';
import {cleanLine} from '../../../core/text.ts';
import {commandContext} from '../../shared/command-context.ts';
import {rawChangeWarnings} from '../../shared/file-warnings.ts';
import {expandHome} from '../../shared/paths.ts';
import {type Description, toRequestFields} from '../../shared/payload.ts';
import type {DialogKind, ToolCall} from './api.ts';

export interface Dialog {
  kind: DialogKind;
  title: string;
  /** The text of a `confirm`. */
  message?: string;
  /** The choices of a `select`. */
  options?: string[];
  /** A `custom` overlay that takes no keys, such as a status panel. */
  isPassive?: boolean;
}

/** An extension may colour its text, which the board would spell out as control characters. */
export const removeColors = (text: string) => text.replace(/\u001B\[[\d;]*m/g, '');

/** `running` are the tool calls that have started. Pi does not say which of them, if any, a dialog is about. */
export function describeDialog(dialog: Dialog, running: ToolCall[], cwd: string): Description {
  const {kind, options = []} = dialog;
  const [title, message] = [removeColors(dialog.title), removeColors(dialog.message ?? '')];
  const command = findQuotedCommand([title, message], running);
  // Pi's own example asks for permission with a `select`.
  const isPermission = kind === 'confirm' || (command !== undefined && options.join('\n') === 'Yes\nNo');
  const tool = (running.length === 1 && running[0]?.toolName) || 'Pi';
  if (!isPermission) {
    // A dialog of an extension's own design has no title. A question tool has its text in its input.
    const text =
      title || pickTexts(running.at(-1)?.args, ['question']).question || 'An extension waits for you.';
    const choices = options.map((label) => ({label: removeColors(label), description: ''}));
    const question = {text, header: '', options: choices, multiple: false, isChoiceOnly: true};
    return {
      kind: 'question',
      tool,
      summary: cleanLine(text),
      body: {type: 'questions', questions: [question]},
      fields: [],
    };
  }
  const texts = Object.entries({question: title, message}).filter(
    ([, text]) => text !== '' && text !== command,
  );
  if (command !== undefined) {
    const context = commandContext(command, {project: cwd, cwd});
    const fields = toRequestFields(texts);
    return {
      kind: 'permission',
      tool: 'bash',
      summary: cleanLine(command),
      body: {type: 'command', command},
      fields,
      context,
    };
  }
  const calls = running.map(({toolName, args}): [string, unknown] => [
    `current call of ${toolName}`,
    args ?? {},
  ]);
  const written = running.flatMap(
    ({toolName, args}) => (['write', 'edit'].includes(toolName) && pickTexts(args, ['path']).path) || [],
  );
  const files = written.map((file) => resolveToolPath(file, cwd));
  const summary = cleanLine(`${title} ${message}`);
  return {
    kind: 'permission',
    tool,
    summary,
    body: {type: 'input'},
    fields: toRequestFields([...texts, ...calls]),
    context: {warnings: rawChangeWarnings(files, {project: cwd, cwd})},
  };
}

/** Pi's tools accept a file URL, and drop "link/.." without following the link. */
function resolveToolPath(written: string, cwd: string): string {
  const fromUrl = written.startsWith('file://') ? bestEffort(() => fileURLToPath(written)) : undefined;
  return path.resolve(cwd, fromUrl ?? expandHome(written));
}

/** The longest running command that stands in the dialog on lines of its own. */
function findQuotedCommand(texts: string[], running: ToolCall[]): string | undefined {
  const trimLines = (text: string) =>
    `\n${text
      .split('\n')
      .map((line) => line.trim())
      .join('\n')}\n`;
  const shown = trimLines(texts.join('\n'));
  return running
    .flatMap(({toolName, args}) => (toolName === 'bash' && pickTexts(args, ['command']).command) || [])
    .filter((command) => shown.includes(trimLines(command)))
    .toSorted((a, b) => b.length - a.length)[0];
}
