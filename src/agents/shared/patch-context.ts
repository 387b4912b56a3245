// Compares a patch in the format of the `apply_patch` tool with the files that it changes. It has no line numbers.
import {resolve} from 'node:path';
import {diffFiles, toDiffParts} from '../../approvals/model/diff.ts';
import type {DiffPart, RequestContext, RequestWarning} from '../../core/request.ts';
import {type FileContent, inspectFile} from '../../system/inspect-file.ts';
import {lossWarnings, MAX_READ_BYTES, notComparedWarning} from './file-warnings.ts';
import {expandHome, type Folders, resolvePath, pathWarnings} from './paths.ts';

const MAX_FILES = 200;
/** Finding a hunk in a file of nearly equal lines takes quadratic time, so the comparisons are counted. */
const MAX_COMPARISONS = 2_000_000;
const FILE_HEADER = /^[ \t]*\*\*\* (Add|Update|Delete) File: (.*)$/;

interface FilePatch {
  action: string;
  path: string;
  moveTo?: string;
  lines: string[];
}

interface Hunk {
  /** A line that comes before the hunk, such as its function's first line. */
  anchor?: string;
  before: string[];
  after: string[];
  isAtEnd?: boolean;
}

/** Warnings for each file in a patch, and its diff. Without `files`, the patch is shown as it was written. */
export function patchContext(patch: string, folders: Folders, {expandsHome = true} = {}): RequestContext {
  const {patches, isUnderstood} = parsePatch(patch);
  const warnings: RequestWarning[] = [];
  const targets: string[] = [];
  const budget = {comparisons: MAX_COMPARISONS};
  let bytesLeft = MAX_READ_BYTES;

  function read(written: string) {
    // Unlike a shell, the agents drop "link/.." from a patch's path without following the link.
    const resolved = resolvePath(resolve(folders.cwd, expandsHome ? expandHome(written) : written), folders);
    const content = inspectFile(resolved.target, bytesLeft);
    if (content.kind === 'text') bytesLeft -= content.text.length;
    warnings.push(...pathWarnings(resolved, 'write'));
    targets.push(resolved.target);
    return {...resolved, content};
  }

  function compare(file: FilePatch): {title: string; diff: DiffPart[] | undefined}[] {
    const {action, path, moveTo, lines} = file;
    const {name, targetName, content} = read(path);
    if (action === 'Delete') {
      warnings.push(...lossWarnings('delete', name, content));
      return [{title: `Delete ${name}`, diff: removed(content)}];
    }
    if (action === 'Add') {
      warnings.push(...lossWarnings('overwrite', targetName, content));
      const text = lines.map((line) => `${line.slice(1)}\n`).join('');
      const diff = content.kind === 'text' ? diffFiles(content.text, text) : toDiffParts('+', text, 1);
      return [{title: `${content.kind === 'missing' ? 'Add' : 'Overwrite'} ${name}`, diff}];
    }
    // Codex keeps the line endings of a file that it updates.
    const old = content.kind === 'text' ? content.text.replaceAll('\r\n', '\n') : undefined;
    const changed = old === undefined ? undefined : applyHunks(old, parseHunks(lines), budget);
    const diff = old === undefined || changed === undefined ? undefined : diffFiles(old, changed);
    if (!diff) warnings.push(notComparedWarning(name, content));
    if (moveTo === undefined) return [{title: `Update ${name}`, diff}];

    const destination = read(moveTo);
    warnings.push(...lossWarnings('overwrite', destination.targetName, destination.content));
    const lost = removed(destination.content);
    return [
      {title: `Move ${name} to ${destination.name}`, diff},
      ...(lost.length > 0 ? [{title: `Overwrite ${destination.name}`, diff: lost}] : []),
    ];
  }

  const compared = patches.slice(0, MAX_FILES).flatMap(compare);
  if (patches.length > MAX_FILES)
    warnings.push({
      flag: 'not-compared',
      text: `Only the first ${MAX_FILES} of ${patches.length} files were checked.`,
    });
  const files = compared.flatMap(({title, diff}) => (diff ? [{title, diff}] : []));
  // A second change to the same file would apply to text that is not on disk yet.
  const isComplete =
    files.length === compared.length &&
    patches.length <= MAX_FILES &&
    new Set(targets).size === targets.length;
  return {warnings, files: isUnderstood && isComplete ? files : undefined};
}

function removed(content: FileContent): DiffPart[] {
  return content.kind === 'text' ? toDiffParts('-', content.text, 1) : [];
}

/** `isUnderstood` is false if the patch has any line that the diffs would not account for. */
function parsePatch(patch: string): {patches: FilePatch[]; isUnderstood: boolean} {
  const patches: FilePatch[] = [];
  let isUnderstood = !patch.includes('\r');
  for (const line of patch.trim().split(/\r?\n/)) {
    const [, action, path] = FILE_HEADER.exec(line) ?? [];
    const current = patches.at(-1);
    if (action && path) {
      patches.push({action, path: path.trim(), lines: []});
      // Inside a hunk, an indented header may instead be an unchanged line.
      isUnderstood &&= line.startsWith('*');
    } else if (
      current?.action === 'Update' &&
      current.lines.length === 0 &&
      line.startsWith('*** Move to: ')
    ) {
      current.moveTo = line.slice('*** Move to: '.length).trim();
    } else if (current?.action === 'Update' && /^(?:$|[ +-]|@@(?: |$)|\*\*\* End of File$)/.test(line)) {
      current.lines.push(line);
    } else if (current?.action === 'Add' && line.startsWith('+')) {
      current.lines.push(line);
    } else {
      isUnderstood &&= line === '*** Begin Patch' || line === '*** End Patch';
    }
  }
  return {patches, isUnderstood: isUnderstood && patches.length > 0};
}

function parseHunks(lines: string[]): Hunk[] {
  let hunk: Hunk = {before: [], after: []};
  const hunks = [hunk];
  for (const line of lines) {
    if (line.startsWith('@@')) {
      hunk = {anchor: line.slice(3) || undefined, before: [], after: []};
      hunks.push(hunk);
    } else if (line.startsWith('*')) {
      hunk.isAtEnd = true;
    } else {
      if (!line.startsWith('+')) hunk.before.push(line.slice(1));
      if (!line.startsWith('-')) hunk.after.push(line.slice(1));
    }
  }
  return hunks;
}

/** The file as Codex would leave it, or undefined if a hunk is not found. */
function applyHunks(text: string, hunks: Hunk[], budget: {comparisons: number}): string | undefined {
  const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n');
  const [pieces, appended]: [string[][], string[][]] = [[], []];
  let [copied, searchFrom] = [0, 0];

  /** Like Codex, this tries an exact match first, and then ignores white space at the ends of lines. */
  function find(wanted: string[], from: number): number | undefined {
    for (const clean of [String, (line: string) => line.trimEnd(), (line: string) => line.trim()]) {
      for (let start = from; start + wanted.length <= lines.length && budget.comparisons > 0; start++) {
        const isEqual = (line: string, index: number) =>
          budget.comparisons-- > 0 && clean(lines[start + index] ?? '') === clean(line);
        if (wanted.every(isEqual)) return start;
      }
    }
    return undefined;
  }

  for (const {anchor, before, after, isAtEnd} of hunks) {
    const anchorIndex = anchor === undefined ? searchFrom - 1 : find([anchor], searchFrom);
    if (anchorIndex === undefined) return undefined;
    searchFrom = anchorIndex + 1;
    // Codex adds a hunk that has no old lines at the end of the file, whatever its anchor.
    if (before.length === 0) {
      appended.push(after);
      continue;
    }
    const start = find(before, isAtEnd ? Math.max(searchFrom, lines.length - before.length) : searchFrom);
    if (start === undefined) return undefined;
    pieces.push(lines.slice(copied, start), after);
    copied = searchFrom = start + before.length;
  }
  const result = [...pieces, lines.slice(copied), ...appended].flat();
  return result.length === 0 ? '' : `${result.join('\n')}\n`;
}
