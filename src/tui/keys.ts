import type {Request} from '../core/request.ts';
import {needsYou, type Session} from '../core/session.ts';
import type {Model, View} from './model.ts';

/** What a hint in the footer depends on. */
export interface Scene {
  model: Model;
  session: Session | undefined;
  request: Request | undefined;
  /** The page is longer than the screen. */
  scrolls: boolean;
}

interface Binding {
  /** As the help, the docs and the footer write it. */
  shown: string;
  help: string;
  /** The action of each key. */
  keys: Record<string, string>;
  views: View['name'][];
  /** The footer's word for it while it is of use. */
  hint?: (scene: Scene) => string | false | undefined;
  /** A narrow footer gives up the highest numbers first. */
  rank?: number;
}

const ROW: View['name'][] = ['list', 'open'];
const READING: View['name'][] = ['open', 'help', 'log'];
const CHOOSING: View['name'][] = ['always', 'question', 'picker'];
const TYPING: View['name'][] = ['filter', 'message', 'reply'];
const NOT_TYPING: View['name'][] = ['list', ...READING, ...CHOOSING];

const digits = <Action extends string>(action: Action) =>
  Object.fromEntries('123456789'.split('').map((digit) => [digit, action]));

const isOpen = (request: Request | undefined): request is Request =>
  Boolean(request?.answerable && !request.sent);

function allowHint({model, request}: Scene): string | false {
  if (!isOpen(request)) return false;
  if (request.kind === 'question') return 'answer';
  if (!model.sight?.whole) return model.view.name === 'list' && 'read';
  return request.kind === 'plan' ? 'approve' : 'allow';
}

function isMultiple({model: {view}, request}: Scene): boolean {
  if (view.name !== 'question') return view.name === 'always';
  return request?.body.type === 'questions' && request.body.questions[view.index]?.multiple === true;
}

function confirmHint(scene: Scene): string {
  if (scene.model.view.name === 'always') return 'confirm';
  return isMultiple(scene) ? 'done' : 'choose';
}

/** The one table behind input, the footer, the help and the docs. */
// prettier-ignore
export const KEY_GROUPS = [
  {title: 'Requests', bindings: [
    {shown: 'y', help: 'Allow, approve or answer. Opens a request that does not fit', keys: {y: 'allow'}, views: ROW,
      rank: 0, hint: allowHint},
    {shown: 'n', help: 'Deny', keys: {n: 'deny'}, views: ROW,
      rank: 0, hint: ({request}) => isOpen(request) && (request.kind === 'permission' ? 'deny' : 'decline')},
    {shown: 'N', help: 'Deny with a message, or send a plan back with a comment', keys: {N: 'explain'}, views: ROW,
      rank: 5, hint: ({request}) => isOpen(request) && request.takesMessage && (request.kind === 'plan' ? 'comment' : 'say why')},
    {shown: 'a', help: 'Always allow: choose from what the agent offers, then confirm', keys: {a: 'always'}, views: ROW,
      rank: 3, hint: ({request}) => isOpen(request) && request.offers.length > 0 && 'always'},
    {shown: 'space', help: 'Open the request, or the session, and close it again', keys: {space: 'open'}, views: ROW,
      rank: 3, hint: ({model, session}) => model.view.name === 'list' && session && 'open'},
    {shown: '← →', help: "Walk through a session's queue of requests", keys: {left: 'previousRequest', right: 'nextRequest'}, views: ROW,
      rank: 3, hint: ({session}) => (session?.requests.length ?? 0) > 1 && 'queue'},
  ]},
  {title: 'Sessions', bindings: [
    {shown: '⏎', help: "Jump to the session's terminal", keys: {enter: 'jump'}, views: ROW,
      rank: 2, hint: ({session}) => session && 'jump'},
    {shown: '1-9', help: 'Jump to the session with that number', keys: digits('jumpToNumber'), views: ['list']},
    {shown: 'tab', help: 'Select the next that needs you, or else the next unseen', keys: {tab: 'nextNeed', 'shift-tab': 'previousNeed'}, views: ['list'],
      rank: 4, hint: ({model, session}) => model.board.sessions.some((other) => other !== session && (needsYou(other) || other.unseen)) && 'next'},
    {shown: 'x', help: 'Mark as seen', keys: {x: 'seen'}, views: ROW,
      rank: 6, hint: ({session, request}) => session?.unseen && !request && 'seen'},
    {shown: 'U', help: 'Mark as unseen', keys: {U: 'unseen'}, views: ROW},
    {shown: 'm', help: 'Mute the session for 30 minutes, or unmute it', keys: {m: 'mute'}, views: ROW,
      rank: 7, hint: ({session}) => session && (session.muted ? 'unmute' : 'mute')},
    {shown: 'M', help: 'Mute everything for 30 minutes, or unmute it', keys: {M: 'muteAll'}, views: ['list'],
      rank: 4, hint: ({model}) => model.board.muted && 'unmute all'},
    {shown: '/', help: 'Filter by label, title, branch, folder, host, agent or state', keys: {'/': 'filter'}, views: ['list'],
      rank: 8, hint: ({session}) => session && 'filter'},
  ]},
  {title: 'Moving', bindings: [
    {shown: 'j k', help: 'Down and up, as do the arrows', keys: {j: 'down', k: 'up', down: 'down', up: 'up'}, views: NOT_TYPING,
      rank: 4, hint: ({model, scrolls}) => CHOOSING.includes(model.view.name) ? 'move' : scrolls && 'scroll'},
    {shown: 'g G', help: 'To the start and the end', keys: {g: 'first', G: 'last', home: 'first', end: 'last'}, views: NOT_TYPING,
      rank: 2, hint: ({scrolls}) => scrolls && 'start, end'},
    {shown: 'pgup pgdn', help: 'A page up and down', keys: {pageup: 'pageUp', pagedown: 'pageDown', 'ctrl-u': 'pageUp', 'ctrl-d': 'pageDown'}, views: NOT_TYPING},
  ]},
  {title: 'Choosing', bindings: [
    {shown: 'space', help: 'Tick or untick', keys: {space: 'tick'}, views: CHOOSING,
      rank: 1, hint: (scene) => isMultiple(scene) && 'tick'},
    {shown: '1-9', help: 'Take or tick that choice', keys: digits('pick'), views: CHOOSING},
    {shown: '⏎', help: 'Confirm', keys: {enter: 'confirm'}, views: CHOOSING, rank: 0, hint: confirmHint},
    {shown: '←', help: 'Back to the question before', keys: {left: 'previousQuestion'}, views: ['question'],
      rank: 4, hint: ({model: {view}}) => view.name === 'question' && view.index > 0 && 'previous'},
  ]},
  {title: 'Typing', bindings: [
    {shown: '⏎', help: 'Send the text, or keep the filter', keys: {enter: 'submit'}, views: [...TYPING, 'closed'],
      rank: 0, hint: ({model: {view}}) => view.name !== 'closed' && (view.name === 'filter' ? 'keep' : 'send')},
    {shown: 'ctrl-w ctrl-u', help: 'Erase a word, or all', keys: {backspace: 'erase', 'ctrl-w': 'eraseWord', 'ctrl-u': 'eraseAll'}, views: TYPING},
  ]},
  {title: 'The board', bindings: [
    {shown: 's', help: 'Run setup', keys: {s: 'setup'}, views: ['list'],
      rank: 2, hint: ({model}) => model.board.notes.some(({id}) => id === 'setup') && 'set up'},
    {shown: 'u', help: 'Usage and limits', keys: {u: 'usage'}, views: ['list'], rank: 9, hint: () => 'usage'},
    {shown: 'l', help: 'The log of alerts and answers', keys: {l: 'log'}, views: ['list', 'log']},
    {shown: '?', help: 'These keys', keys: {'?': 'help'}, views: ['list', 'help'],
      rank: 1, hint: ({model}) => model.view.name === 'list' && 'keys'},
    {shown: 'esc', help: 'Back out; closes the popup', keys: {escape: 'back'}, views: [...NOT_TYPING, ...TYPING, 'closed'],
      rank: 1, hint: ({model}) => model.view.name === 'list' ? model.filter !== '' && 'clear filter' : 'back'},
    {shown: 'q', help: 'Quit', keys: {q: 'quit'}, views: NOT_TYPING,
      rank: 4, hint: ({model}) => model.view.name === 'list' && 'quit'},
    {shown: 'ctrl-c ctrl-z', help: 'Quit, and suspend, from anywhere', keys: {'ctrl-c': 'quit', 'ctrl-z': 'suspend'},
      views: [...NOT_TYPING, ...TYPING, 'closed', 'usage']},
    // xterm sends ú for Alt+Z.
    {shown: 'alt-z', help: 'Close the popup', keys: {'alt-z': 'closePopup', ú: 'closePopup'}, views: [...NOT_TYPING, 'closed', 'usage']},
  ]},
] as const satisfies {title: string; bindings: Binding[]}[];

type ActionOf<B> = B extends {keys: Record<string, infer Name>} ? Name : never;

export type Action = ActionOf<(typeof KEY_GROUPS)[number]['bindings'][number]>;

/** The bindings that work in a view. */
export function bindingsOf(view: View['name']): Binding[] {
  return KEY_GROUPS.flatMap(({bindings}): Binding[] => bindings).filter(({views}) => views.includes(view));
}

/** What a key does in a view. */
export function actionOf(view: View['name'], key: string): Action | undefined {
  return bindingsOf(view).find(({keys}) => Object.hasOwn(keys, key))?.keys[key] as Action | undefined;
}
