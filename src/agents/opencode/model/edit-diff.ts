import type {DiffPart} from '../../../core/request.ts';

/**
 * OpenCode's unified diff of one file, with line numbers. It is shown rather than the edit's input, which OpenCode matches
 * loosely. OpenCode may have cut off the indentation that all lines share, so that is put back from the file's `text`.
 */
export function parseEditDiff(diff: string, text: string): DiffPart[] {
  const lines: DiffPart[] = [];
  const fileLines = text.split(/\r?\n/);
  let [oldLine, newLine] = [0, 0];
  let indentation: string | undefined;
  let isInHunk = false;
  for (const line of diff.split(text.includes('\r\n') ? /\r?\n/ : '\n')) {
    const [sign, content] = [line.charAt(0), line.slice(1)];
    const header = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    if (header) {
      if (isInHunk) lines.push({sign: '…', line: null, text: ''});
      [oldLine, newLine, isInHunk] = [Number(header[1]), Number(header[2]), true];
    } else if (isInHunk && (sign === '+' || sign === '-' || sign === ' ')) {
      const original = fileLines[oldLine - 1];
      if (sign !== '+' && content.trim() && original?.endsWith(content))
        indentation ??= /^\s*/.exec(original.slice(0, -content.length))?.[0];
      lines.push({sign, line: sign === '-' ? oldLine : newLine, text: content});
      if (sign !== '+') oldLine++;
      if (sign !== '-') newLine++;
    }
  }
  const parts: DiffPart[] = [];
  for (const line of lines) {
    const indented = line.text && (indentation ?? '') + line.text;
    const last = parts.at(-1);
    if (last?.sign === line.sign) last.text += `\n${indented}`;
    else parts.push({...line, text: indented});
  }
  return parts;
}
