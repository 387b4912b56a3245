import type readline from 'node:readline';
import {MAX_REPLY_LENGTH} from '../../core/reply.ts';
import {CONTROL_OR_DIRECTION} from '../../core/text.ts';
import type {KeyPress, MouseInput} from '../model.ts';
import {createMouseParser} from './mouse.ts';

/** How long a lone ESC may be the start of a sequence. Node's half second would make Esc feel stuck. */
const ESCAPE_MS = 25;
/** A paste is cut here. That is more than any field takes, so the field refuses it and never holds only a part. */
const MAX_PASTE_LENGTH = 2 * MAX_REPLY_LENGTH + 2;
/** The most keys that a slow connection is taken to deliver in one read. More are a paste without marks. */
const MAX_DELAYED_KEYS = 16;
const FOCUS_REPORTS: Record<string, boolean> = {'\u001B[I': true, '\u001B[O': false};

export interface InputListener {
  onKey(key: KeyPress): void;
  onPaste(text: string): void;
  onMouse(mouse: MouseInput): void;
  onFocus(focused: boolean): void;
}

type Input = {key: readline.Key} | {pasted: string} | {mouse: MouseInput};

/** Turns a terminal's bytes into keys, pastes, mouse input and focus reports. */
export function readInput(stream: NodeJS.ReadableStream, listener: InputListener): void {
  let pasted: string | undefined;
  let arrived: Input[] = [];
  let wasUnmarkedPaste = false;
  const takeMouseReport = createMouseParser(addMouse);

  // The input of one read is delivered together, because several keys in one read show that they were not typed.
  function add(input: Input): void {
    if (arrived.push(input) === 1) queueMicrotask(deliver);
  }

  // The wheel's steps in one read become one, because the pages between them would never be drawn.
  function addMouse(mouse: MouseInput): void {
    const last = arrived.at(-1);
    if (last && 'mouse' in last && last.mouse.kind === 'wheel' && mouse.kind === 'wheel')
      last.mouse.steps += mouse.steps;
    else add({mouse});
  }

  function deliver(): void {
    const inputs = arrived;
    arrived = [];
    const burst = inputs.filter((input) => !('mouse' in input)).length > 1;
    const isUnmarkedPaste = inputs.length > MAX_DELAYED_KEYS || inputs.slice(0, -1).some(isLineBreak);
    // The end of a long paste can come in a read of its own.
    const isTyped = !isUnmarkedPaste && !wasUnmarkedPaste;
    wasUnmarkedPaste = isUnmarkedPaste;
    for (const input of inputs) {
      if ('key' in input) {
        const key = {name: keyName(input.key), text: keyText(input.key), burst};
        listener.onKey(burst && isTyped && key.name === 'enter' ? {...key, endsTyping: true} : key);
      } else if ('mouse' in input) listener.onMouse(input.mouse);
      else listener.onPaste(input.pasted);
    }
  }

  // An import would load this module before the first frame.
  process
    .getBuiltinModule('node:readline')
    .emitKeypressEvents(stream, {escapeCodeTimeout: ESCAPE_MS} as unknown as readline.Interface);
  stream.on('keypress', (_text: unknown, key: readline.Key) => {
    const {sequence = ''} = key;
    const focused = FOCUS_REPORTS[sequence];
    if (key.name === 'paste-start') {
      pasted = '';
    } else if (pasted === undefined) {
      if (focused !== undefined) listener.onFocus(focused);
      else if (!takeMouseReport(sequence)) add({key});
    } else if (key.name === 'paste-end' || keyName(key) === 'ctrl-c') {
      // Ctrl-C is the way out of a paste whose end mark was lost.
      add({pasted: pasted.replace(/\r\n?/g, '\n')});
      pasted = undefined;
    } else if (pasted.length < MAX_PASTE_LENGTH) {
      pasted += /^[\t\r\n]$/.test(sequence) ? sequence : keyText(key);
    }
  });
}

function isLineBreak(input: Input): boolean {
  return 'key' in input && ['enter', 'ctrl-j'].includes(keyName(input.key));
}

function keyText({sequence = ''}: readline.Key): string {
  return sequence.search(CONTROL_OR_DIRECTION) === -1 ? sequence : '';
}

function keyName(key: readline.Key): string {
  const {name = '', ctrl, meta, shift} = key;
  if (name === 'return' || name === 'enter') {
    if (meta) return 'alt-enter';
    return key.sequence === '\n' ? 'ctrl-j' : 'enter';
  }
  if (name === 'escape' || (name === 'space' && !ctrl && !meta)) return name;
  return keyText(key) || `${ctrl ? 'ctrl-' : ''}${meta ? 'alt-' : ''}${shift ? 'shift-' : ''}${name}`;
}
