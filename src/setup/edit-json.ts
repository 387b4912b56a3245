// Edits of strict JSON as text. Each leaves every other byte alone, and `removeAt` undoes an addition exactly.
import type {Node} from 'jsonc-parser';
import {
  endOf,
  indentUnitOf,
  type JsonPath,
  lineBreakOf,
  nodeAt,
  removeMember,
  sourceAt,
} from '../core/json-text.ts';

const splice = (text: string, start: number, end: number, insert: string) =>
  text.slice(0, start) + insert + text.slice(end);

const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';

function format(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', lineBreakOf(text) + indent);
}

/** Sets the value at `path`, and makes the objects and lists that lead there. An index past the end appends. */
export function setAt(text: string, path: JsonPath, value: unknown): string {
  const node = nodeAt(text, path);
  if (node) return splice(text, node.offset, endOf(node), format(text, value, indentAt(text, node.offset)));
  const step = path.at(-1);
  if (step === undefined) return text + format(text, value, '') + lineBreakOf(text);
  const parent = nodeAt(text, path.slice(0, -1));
  if (!parent) return setAt(text, path.slice(0, -1), typeof step === 'number' ? [value] : {[step]: value});
  return append(text, parent, typeof step === 'number' ? '' : `${JSON.stringify(step)}: `, value);
}

function append(text: string, parent: Node, label: string, value: unknown): string {
  const lineBreak = lineBreakOf(text);
  const member = (indent: string) => lineBreak + indent + label + format(text, value, indent);
  const last = parent.children?.at(-1);
  if (!last) {
    const outer = indentAt(text, parent.offset);
    const inside = member(outer + indentUnitOf(text)) + lineBreak + outer;
    return splice(text, parent.offset + 1, endOf(parent) - 1, inside);
  }
  const isOneLine = !text.slice(parent.offset, last.offset).includes('\n');
  const added = isOneLine ? ` ${label}${JSON.stringify(value)}` : member(indentAt(text, last.offset));
  return splice(text, endOf(last), endOf(last), `,${added}`);
}

/** Replaces the value at `path` with the JSON text `source`. */
export function replaceSource(text: string, path: JsonPath, source: string): string {
  const node = nodeAt(text, path);
  return node ? splice(text, node.offset, endOf(node), source) : text;
}

/**
 * Removes the value at `path`. An object or list that becomes empty is removed too, unless it is in `original` (the
 * text before our first edit). In that case it is written as it was there.
 */
export function removeAt(text: string, path: JsonPath, original: string): string {
  const node = nodeAt(text, path);
  if (!node) return text;
  if (!node.parent) return splice(text, node.offset, text.length, '');
  const member = node.parent.type === 'property' ? node.parent : node;
  if (member.parent?.children?.length !== 1) return removeMember(text, member);

  const parent = path.slice(0, -1);
  const originalParent = sourceAt(original, parent);
  if (originalParent === undefined) return removeAt(text, parent, original);
  const empty = member === node ? '[]' : '{}';
  return replaceSource(text, parent, originalParent.replace(/\s/g, '') === empty ? originalParent : empty);
}
