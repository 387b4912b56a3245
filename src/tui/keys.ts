import {FIELD_BINDINGS, TYPING} from './field/keys.ts';
import {type Hint, HINTS} from './hints.ts';
import type {KeyScope, Model, View} from './model.ts';

interface Binding {
  /** The keys as the help, the docs and the footer write them. */
  shown: string;
  help: string;
  keys: Record<string, string>;
  views: KeyScope[];
  hint?: Hint | Hint[];
}

const ROW: View['name'][] = ['list', 'open'];
const READING: View['name'][] = ['open', 'help', 'log', 'info'];
const CHOOSING: View['name'][] = ['always', 'question', 'picker'];
const NOT_TYPING: View['name'][] = ['list', ...READING, ...CHOOSING];
const EVERY_VIEW: KeyScope[] = [...NOT_TYPING, ...TYPING, 'requestClosed', 'usage'];

const UP_AND_DOWN = {j: 'down', k: 'up', down: 'down', up: 'up'} as const;
const PAGES = {pageup: 'pageUp', pagedown: 'pageDown'} as const;

const digits = <Name extends string>(action: Name, keys = '123456789') =>
  Object.fromEntries(keys.split('').map((digit) => [digit, action]));

/** Input, the footer, the help and the docs all come from this table. */
export const KEY_GROUPS = [
  {
    title: 'Requests',
    bindings: [
      {
        shown: 'y',
        help: "Allow or answer, or show a long request's next page",
        keys: {y: 'allow'},
        views: ROW,
        hint: HINTS.allow,
      },
      {shown: 'n', help: 'Deny', keys: {n: 'deny'}, views: ROW, hint: HINTS.deny},
      {
        shown: '>',
        help: 'Write a reply, or a message that answers the request',
        keys: {'>': 'writeToSession'},
        views: ROW,
        hint: [HINTS.explain, HINTS.reply],
      },
      {shown: 'N', help: 'Deny with a message', keys: {N: 'explain'}, views: ROW},
      {
        shown: 'a',
        help: 'Choose what to allow from now on',
        keys: {a: 'always'},
        views: ROW,
        hint: HINTS.always,
      },
      {
        shown: 'space',
        help: 'Open or close the request or conversation',
        keys: {space: 'open'},
        views: ROW,
        hint: HINTS.open,
      },
      {
        shown: '← →',
        help: "Show the session's previous or next request",
        keys: {left: 'previousRequest', right: 'nextRequest'},
        views: ROW,
        hint: HINTS.queue,
      },
    ],
  },
  {
    title: 'Sessions',
    bindings: [
      {
        shown: '⏎',
        help: "Jump to the session's terminal, or resume a closed session",
        keys: {enter: 'jump'},
        views: [...ROW, 'usage'],
        hint: HINTS.jump,
      },
      {
        shown: 'ctrl-x',
        help: 'Stop the current turn',
        keys: {'ctrl-x': 'stop'},
        views: ROW,
        hint: HINTS.stop,
      },
      {
        shown: '1-9',
        help: 'Jump to the session with that number',
        keys: digits('jumpToNumber'),
        views: ['list'],
      },
      {
        shown: 'tab',
        help: 'Select the next session that needs you or is unseen',
        keys: {tab: 'nextNeed', 'shift-tab': 'previousNeed'},
        views: ['list'],
        hint: HINTS.nextNeed,
      },
      {
        shown: 'i',
        help: "Show the session's details",
        keys: {i: 'info'},
        views: ['list', 'info'],
        hint: HINTS.info,
      },
      {
        shown: 'x',
        help: 'Mark as seen, or dismiss a closed session',
        keys: {x: 'seen'},
        views: ROW,
        hint: [HINTS.seen, HINTS.dismiss],
      },
      {shown: 'U', help: 'Mark as unseen', keys: {U: 'unseen'}, views: ROW},
      {
        shown: 'm',
        help: 'Mute the session for 30 minutes, or unmute it',
        keys: {m: 'mute'},
        views: ROW,
        hint: HINTS.mute,
      },
      {
        shown: 'M',
        help: 'Mute all sessions for 30 minutes, or unmute them',
        keys: {M: 'muteAll'},
        views: ['list'],
        hint: HINTS.muteAll,
      },
      {
        shown: 'p',
        help: 'Group by repository, or sort by urgency',
        keys: {p: 'switchGrouping'},
        views: ['list'],
        hint: HINTS.grouping,
      },
      {
        shown: '/',
        help: 'Filter by name, repository, branch, host, agent or state',
        keys: {'/': 'filter'},
        views: ['list'],
        hint: HINTS.filter,
      },
    ],
  },
  {
    title: 'Moving',
    bindings: [
      {
        shown: 'j k',
        help: 'Move down or up (also the arrows)',
        keys: UP_AND_DOWN,
        views: NOT_TYPING,
        hint: HINTS.move,
      },
      {
        shown: 'g G',
        help: 'Go to the start or end',
        keys: {g: 'first', G: 'last', home: 'first', end: 'last'},
        views: NOT_TYPING,
        hint: HINTS.ends,
      },
      {
        shown: 'pgup pgdn',
        help: 'Move by a page',
        keys: {...PAGES, 'ctrl-u': 'pageUp', 'ctrl-d': 'pageDown'},
        views: NOT_TYPING,
      },
    ],
  },
  {
    title: 'Choosing',
    bindings: [
      {shown: 'space', help: 'Tick or untick', keys: {space: 'tick'}, views: CHOOSING, hint: HINTS.tick},
      {shown: '1-9', help: 'Choose that option', keys: digits('pick'), views: CHOOSING},
      {shown: '⏎', help: 'Confirm', keys: {enter: 'confirm'}, views: CHOOSING, hint: HINTS.confirm},
      {
        shown: '>',
        help: 'Type your own answer',
        keys: {'>': 'write'},
        views: ['question'],
        hint: HINTS.write,
      },
      {
        shown: '←',
        help: 'Go to the previous question',
        keys: {left: 'previousQuestion'},
        views: ['question'],
        hint: HINTS.previousQuestion,
      },
    ],
  },
  {
    title: 'Typing',
    bindings: [
      {
        shown: '⏎',
        help: 'Send the text, or keep the filter',
        keys: {enter: 'submit'},
        views: [...TYPING, 'requestClosed'],
        hint: HINTS.submit,
      },
      ...FIELD_BINDINGS,
    ],
  },
  {
    title: 'The usage view',
    bindings: [
      {
        shown: 'tab ← →',
        help: 'Change the page (also h, l)',
        keys: {
          tab: 'nextUsagePage',
          right: 'nextUsagePage',
          l: 'nextUsagePage',
          'shift-tab': 'previousUsagePage',
          left: 'previousUsagePage',
          h: 'previousUsagePage',
        },
        views: ['usage'],
        hint: HINTS.usageView,
      },
      {
        shown: '1-4',
        help: 'Show today, 7 days, 30 days or everything',
        keys: digits('choosePeriod', '1234'),
        views: ['usage'],
      },
      {
        shown: '[ ] + -',
        help: 'Move, lengthen or shorten the period',
        keys: {'[': 'earlier', ']': 'later', '+': 'addDay', '-': 'removeDay'},
        views: ['usage'],
      },
      {
        shown: 'j k g G',
        help: 'Move or scroll',
        keys: {...UP_AND_DOWN, ...PAGES, g: 'first', G: 'last', space: 'pageDown'},
        views: ['usage'],
      },
      {shown: 'u q', help: 'Return to the list', keys: {u: 'back', q: 'back'}, views: ['usage']},
    ],
  },
  {
    title: 'The board',
    bindings: [
      {shown: 's', help: 'Run setup', keys: {s: 'setup'}, views: ['list'], hint: HINTS.setup},
      {shown: 'u', help: 'Show usage and limits', keys: {u: 'usage'}, views: ['list'], hint: HINTS.usage},
      {shown: 'l', help: 'Show the log', keys: {l: 'log'}, views: ['list', 'log']},
      {shown: '?', help: 'Show this help', keys: {'?': 'help'}, views: ['list', 'help'], hint: HINTS.help},
      {
        shown: 'esc',
        help: 'Go back, or close the popup',
        keys: {escape: 'back'},
        views: EVERY_VIEW,
        hint: HINTS.back,
      },
      {shown: 'q', help: 'Quit', keys: {q: 'quit'}, views: NOT_TYPING, hint: HINTS.quit},
      {
        shown: 'ctrl-c ctrl-z',
        help: 'Quit or suspend, from any view',
        keys: {'ctrl-c': 'interrupt', 'ctrl-z': 'suspend'},
        views: EVERY_VIEW,
      },
      // xterm sends ú for Alt+Z.
      {
        shown: 'alt-z',
        help: 'Close the popup',
        keys: {'alt-z': 'closePopup', ú: 'closePopup'},
        views: [...NOT_TYPING, 'usage'],
      },
    ],
  },
] as const satisfies {title: string; bindings: Binding[]}[];

type ActionOf<B> = B extends {keys: Record<string, infer Name>} ? Name : never;

export type KeyAction = ActionOf<(typeof KEY_GROUPS)[number]['bindings'][number]>;

export function keyScopeOf({replyField, view}: Model): KeyScope {
  return replyField ? 'reply' : view.name;
}

export function listBindings(view: KeyScope): Binding[] {
  return KEY_GROUPS.flatMap(({bindings}): Binding[] => bindings).filter(({views}) => views.includes(view));
}

export function findAction(view: KeyScope, key: string): KeyAction | undefined {
  return listBindings(view).find(({keys}) => Object.hasOwn(keys, key))?.keys[key] as KeyAction | undefined;
}
