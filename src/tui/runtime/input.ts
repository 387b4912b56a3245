import type readline from 'node:readline';
import type {KeyPress} from '../model.ts';
import {CONTROL_OR_DIRECTION} from '../../core/text.ts';

/** How long a lone ESC may be the start of a sequence. Node's half second would make Esc feel stuck. */
const ESCAPE_MS = 25;
const MAX_PASTE_LENGTH = 100_000;
const FOCUS_REPORTS: Record<string, boolean> = {'\u001B[I': true, '\u001B[O': false};

export interface InputListener {
  onKey(key: KeyPress): void;
  onPaste(text: string): void;
  onFocus(focused: boolean): void;
}

/** Turns a terminal's bytes into keys, pastes and focus reports. */
export function readInput(stream: NodeJS.ReadableStream, listener: InputListener): void {
  let pasted: string | undefined;
  let arrived: readline.Key[] = [];

  function deliver(): void {
    const keys = arrived;
    arrived = [];
    for (const key of keys) listener.onKey({name: keyName(key), text: keyText(key), burst: keys.length > 1});
  }

  // An import would load this module before the first frame.
  process
    .getBuiltinModule('node:readline')
    .emitKeypressEvents(stream, {escapeCodeTimeout: ESCAPE_MS} as unknown as readline.Interface);
  stream.on('keypress', (_text: unknown, key: readline.Key) => {
    const focused = FOCUS_REPORTS[key.sequence ?? ''];
    if (key.name === 'paste-start') {
      pasted = '';
    } else if (pasted === undefined) {
      if (focused !== undefined) listener.onFocus(focused);
      // The keys of one read are delivered together, because their number shows that they were not typed.
      else if (arrived.push(key) === 1) queueMicrotask(deliver);
    } else if (key.name === 'paste-end' || keyName(key) === 'ctrl-c') {
      // Ctrl-C is the way out of a paste whose end mark was lost.
      listener.onPaste(pasted);
      pasted = undefined;
    } else if (pasted.length < MAX_PASTE_LENGTH) {
      pasted += /^\s$/.test(key.sequence ?? '') ? ' ' : keyText(key);
    }
  });
}

function keyText({sequence = ''}: readline.Key): string {
  return sequence.search(CONTROL_OR_DIRECTION) === -1 ? sequence : '';
}

function keyName(key: readline.Key): string {
  const {name = '', ctrl, meta, shift} = key;
  if (name === 'return') return 'enter';
  if (name === 'escape' || (name === 'space' && !ctrl && !meta)) return name;
  return keyText(key) || `${ctrl ? 'ctrl-' : ''}${meta ? 'alt-' : ''}${shift ? 'shift-' : ''}${name}`;
}
