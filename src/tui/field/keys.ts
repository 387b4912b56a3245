import {HINTS} from '../hints.ts';
import type {KeyScope} from '../model.ts';

const WRITING: KeyScope[] = ['reply', 'message', 'answer'];
export const TYPING: KeyScope[] = ['filter', ...WRITING];

/** The part of the key table that edits a text field. */
export const FIELD_BINDINGS = [
  {
    shown: 'alt-⏎',
    help: 'Start a new line (also ctrl-j)',
    keys: {'alt-enter': 'newLine', 'ctrl-j': 'newLine'},
    views: WRITING,
    hint: HINTS.newLine,
  },
  {
    shown: '← → ↑ ↓',
    help: 'Move the cursor (also ctrl-b, ctrl-f, ctrl-p, ctrl-n)',
    keys: {
      left: 'cursorLeft',
      'ctrl-b': 'cursorLeft',
      right: 'cursorRight',
      'ctrl-f': 'cursorRight',
      up: 'lineUp',
      'ctrl-p': 'lineUp',
      down: 'lineDown',
      'ctrl-n': 'lineDown',
    },
    views: TYPING,
  },
  {
    shown: 'alt-b alt-f',
    help: 'Move by a word (also ctrl-←, ctrl-→)',
    keys: {
      'alt-b': 'wordLeft',
      'alt-left': 'wordLeft',
      'ctrl-left': 'wordLeft',
      'alt-f': 'wordRight',
      'alt-right': 'wordRight',
      'ctrl-right': 'wordRight',
    },
    views: TYPING,
  },
  {
    shown: 'ctrl-a ctrl-e',
    help: "Go to the line's start or end",
    keys: {'ctrl-a': 'lineStart', home: 'lineStart', 'ctrl-e': 'lineEnd', end: 'lineEnd'},
    views: TYPING,
  },
  {
    shown: 'ctrl-d',
    help: 'Delete the character under the cursor',
    keys: {backspace: 'deleteLeft', delete: 'deleteRight', 'ctrl-d': 'deleteRight'},
    views: TYPING,
  },
  {
    shown: 'ctrl-w alt-d',
    help: 'Erase the previous or next word',
    keys: {'ctrl-w': 'eraseToSpace', 'alt-backspace': 'eraseWordLeft', 'alt-d': 'eraseWordRight'},
    views: TYPING,
  },
  {
    shown: 'ctrl-u ctrl-k',
    help: "Erase to the line's start or end",
    keys: {'ctrl-u': 'eraseToLineStart', 'ctrl-k': 'eraseToLineEnd'},
    views: TYPING,
  },
  {shown: 'ctrl-y', help: 'Restore erased text', keys: {'ctrl-y': 'restoreErased'}, views: TYPING},
] as const;
