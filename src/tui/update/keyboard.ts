// Tells commands from text that was typed into the wrong window. A letter or digit with an effect outside the board
// must stand alone, and keys that look like text lock the board. `guard.ts` checks that a request could be read.
import {nameOf} from '../../core/session.ts';
import {TYPING} from '../field/keys.ts';
import {type KeyAction, findAction, keyScopeOf} from '../keys.ts';
import {findOpenRequest, type KeyPress, type KeySequence, type Model, selectedRequest} from '../model.ts';
import {selectedVisibleId} from '../view/frame.ts';
import {ACTIONS} from './actions.ts';
import {hasTurnEnded} from './replying.ts';
import {
  type BoardEffect,
  isAnswer,
  refuseKey,
  withMessage,
  withView,
  type Transition,
  transition,
  type Timer,
  toList,
} from './transition.ts';
import {typeText} from './typing.ts';
import {isSameJson} from '../../core/json.ts';

/** Keys that are closer together than this belong to one sequence. An action waits this long for a further key. */
const PAUSE_MS = 500;

/** The pause that unlocks the board. It is longer, because people hesitate in the middle of a sentence. */
const UNLOCK_MS = 1000;

/** Far more answers than can be on their way to the agents at one time. */
const MAX_ANSWERED_IDS = 100;

const LOCKED = 'You are typing into bellboard, so keys are ignored. Pause, or press esc.';

/** Characters that only move, open or mark. They are not typing by themselves. */
const HARMLESS = /^[jkgGxU ]$/;

const TAB_OR_ARROW = /^(?:tab|shift-tab|up|down|left|right)$/;

/** A movement can be the first half of these actions, because they act on what is selected. */
const SELECTION_ACTIONS = new Set<KeyAction>([
  'deny',
  'explain',
  'writeToSession',
  'stop',
  'always',
  'jump',
  'mute',
  'confirm',
  'write',
]);

/** The actions that have an effect outside the board, or lead towards one. */
const GUARDED_ACTIONS = new Set<KeyAction>([
  ...SELECTION_ACTIONS,
  'allow',
  'pick',
  'jumpToNumber',
  'muteAll',
  'setup',
]);

export function pressKey(model: Model, key: KeyPress): Transition {
  // Enter arrives as Ctrl-J when it was pressed before the board had the terminal.
  if (key.name === 'ctrl-j' && !hasTextField(model)) return pressKey(model, {...key, name: 'enter'});
  const action = findAction(keyScopeOf(model), key.name);
  const sequence = model.sequence ?? startSequence(model);
  if (action === 'interrupt' || action === 'suspend') return ACTIONS[action]({...model, sequence: null}, key);
  if (sequence.isLocked)
    return key.name === 'escape' ? transition({...model, sequence: null}) : lock(model, key);
  if (sequence.pending) return interruptPending(model, sequence, key);
  if (hasTextField(model)) return pressInField(model, action, key.endsTyping ? {...key, burst: false} : key);

  const next = action ? ACTIONS[action]({...model, textCursor: Infinity}, key) : transition(model);
  if (looksLikeText(model, sequence, key, next)) return lock(model, key);
  const undo = [...undoEffects(model, next), ...sequence.undo];
  const continued = continueSequence({...sequence, undo}, key, action);
  const label = continued && mustStandAlone(key, action) ? describeAction(next) : undefined;
  if (!continued || !label) return noteAnswer({...next, model: {...next.model, sequence: continued}});

  const {view, scroll, selectedId, message} = next.model;
  const isForRequest = hasTextField(next.model) || next.effects.some(isAnswer);
  const visibleId = isForRequest ? selectedVisibleId(model) : null;
  const pending = {effects: next.effects, view, scroll, selectedId, message, visibleId};
  return transition(
    withMessage({...model, sequence: {...continued, pending}}, `${label}… Another key cancels.`, 'accent'),
  );
}

/** Pasted text goes into a text field. Anywhere else it locks the board, since Enter often follows it. */
export function paste(model: Model, text: string): Transition {
  if (hasTextField(model)) return typeText(model, text);
  const {model: locked, effects} = lock(model);
  return transition(withMessage(locked, 'Pasted text does nothing here.', 'attention'), ...effects);
}

/** The wait for the pause that ends the current sequence. Each key starts a new one. */
export function pauseTimer({sequence, keyCount}: Model): Timer | undefined {
  if (!sequence) return undefined;
  // A repeated `y` is no sentence. With the longer pause, steady presses on a queue would keep the board locked.
  const isSentence = sequence.isLocked && sequence.lastAction !== 'allow';
  // In editors Ctrl-X starts a pair of keys, and the second one may be slow to come.
  const isPrefix = sequence.lastAction === 'stop';
  return {id: `pause:${keyCount}`, ms: isSentence || isPrefix ? UNLOCK_MS : PAUSE_MS};
}

/** Unlocks the board, or performs the pending action. */
export function endSequence(model: Model): Transition {
  const pending = model.sequence?.pending;
  if (!pending) return transition({...model, sequence: null});
  const {view, scroll, selectedId, message, effects} = pending;
  const shown = view.name === model.view.name ? model : {...model, view, scroll, textCursor: Infinity};
  return noteAnswer({model: {...shown, selectedId, message, sequence: null}, effects});
}

/** Drops a pending answer or stop when its request or turn has ended, so that it can never reach another one. */
export function dropStaleAction(model: Model): Model {
  const {sequence} = model;
  if (!sequence?.pending) return model;
  const drop = (text: string) =>
    withMessage({...model, sequence: {...sequence, pending: null}}, text, 'attention');
  if (
    sequence.pending.effects.some((effect) => effect.kind === 'reply' && hasTurnEnded(model, effect.session))
  )
    return drop('That turn has ended, so nothing was stopped.');
  if (!sequence.pending.visibleId) return model;
  if (sequence.pending.visibleId === selectedVisibleId(model) && selectedRequest(model)?.status === 'open')
    return model;
  return drop('That request was answered elsewhere, or has changed, so nothing was sent.');
}

function startSequence(model: Model): KeySequence {
  const {view, selectedId, requestId, scroll, grouping} = model;
  return {
    start: {view, selectedId, requestId, scroll, grouping},
    startVisibleId: selectedVisibleId(model),
    undo: [],
    typed: 'nothing',
    lastAction: undefined,
    pending: null,
    isLocked: false,
  };
}

/** The effects that restore the seen flags and the stored grouping which a transition changes. */
function undoEffects({grouping}: Model, {effects}: Transition): BoardEffect[] {
  return effects.flatMap((effect): BoardEffect[] => {
    if (effect.kind === 'saveGrouping') return [{...effect, grouping}];
    return effect.kind === 'seen' && effect.seen === effect.session.unseen
      ? [{...effect, seen: !effect.seen}]
      : [];
  });
}

/** The sequence with one more key. Keys such as Tab, Esc and the arrows are not part of text, so they end it. */
function continueSequence(
  sequence: KeySequence,
  key: KeyPress,
  action: KeyAction | undefined,
): KeySequence | null {
  if (!isTextKey(key) && action !== 'stop')
    return action && !key.name.startsWith('ctrl-') ? null : {...sequence, lastAction: undefined};
  const isHarmless = HARMLESS.test(key.text) && sequence.typed !== 'other';
  return {...sequence, typed: isHarmless ? 'harmless' : 'other', lastAction: action};
}

/** Decides whether a key, which would lead to `next`, is part of a text. */
function looksLikeText(model: Model, sequence: KeySequence, key: KeyPress, next: Transition): boolean {
  const action = findAction(model.view.name, key.name);
  if (!action) return key.text !== '' && !HARMLESS.test(key.text);
  // Pasted text can start with the > of a quotation.
  if (key.burst && (action === 'writeToSession' || action === 'stop' || next.effects.some(isAnswer)))
    return true;
  // Ctrl-X also ends a series of an editor's keys, such as Ctrl-S Ctrl-X.
  if (action === 'stop' && model.sequence && (sequence.typed !== 'harmless' || !sequence.lastAction))
    return true;
  if (sequence.typed === 'nothing' || !GUARDED_ACTIONS.has(action)) return false;
  // `y` may page on quickly, and digits may tick several choices.
  if (sequence.typed === 'other') return action !== sequence.lastAction || describeAction(next) !== undefined;
  // No word consists of harmless letters and a final y. Others do, such as "gn", "km" and "k" before Enter.
  return action !== 'allow' && !(SELECTION_ACTIONS.has(action) && hasChosenTarget(model, sequence));
}

/** True when the keys so far stayed in one view, and moved in it. Marking a row chooses nothing, or "Um" would mute. */
function hasChosenTarget(
  {view, selectedId, requestId, scroll, grouping}: Model,
  {start}: KeySequence,
): boolean {
  const hasMoved = !isSameJson({view, selectedId, requestId, scroll, grouping}, start);
  return view.name === start.view.name && hasMoved;
}

/** Locks the board, and undoes what the first letters of the text did to the view, the selection and the seen flags. */
function lock(model: Model, key?: KeyPress): Transition {
  const sequence = model.sequence ?? startSequence(model);
  const restored = sequence.isLocked || hasTextField(model) ? model : restoreStart(model, sequence);
  const lastAction = key?.name === 'y' && sequence.lastAction === 'allow' ? sequence.lastAction : undefined;
  const locked = {...restored, sequence: {...sequence, lastAction, pending: null, undo: [], isLocked: true}};
  return transition(withMessage(locked, LOCKED, 'attention'), ...sequence.undo);
}

function restoreStart(model: Model, {start, startVisibleId}: KeySequence): Model {
  const restored = {...(start.view.name === model.view.name ? model : withView(model, start.view)), ...start};
  // The text may have opened these menus before a hesitation, and a later Enter would confirm them.
  const isMenu = start.view.name === 'always' || start.view.name === 'picker';
  const isStale =
    ['open', 'question'].includes(start.view.name) && selectedVisibleId(restored) !== startVisibleId;
  return isMenu || isStale ? toList(restored) : restored;
}

/** Tab or an arrow performs the pending action early. Any other key cancels it. */
function interruptPending(model: Model, sequence: KeySequence, key: KeyPress): Transition {
  if (isTextKey(key)) return lock(model, key);
  // Editors also have Ctrl-X Tab and Ctrl-X with an arrow.
  if (!TAB_OR_ARROW.test(key.name) || sequence.lastAction === 'stop') {
    const cancelled = key.name === 'escape' ? null : {...sequence, pending: null};
    return refuseKey({...model, sequence: cancelled}, 'Cancelled.');
  }
  const done = endSequence(model);
  // The selection moves to the next request by itself, so Tab would skip that request.
  if (key.name === 'tab' && done.model.isAdvancing && findOpenRequest(done.model)) return done;
  const moved = pressKey({...done.model, isAdvancing: false}, key);
  return {model: moved.model, effects: [...done.effects, ...moved.effects]};
}

/** Records the answer that a transition sends, if any, so that the selection moves on to the next request. */
function noteAnswer({model, effects}: Transition): Transition {
  const answer = effects.find(isAnswer);
  if (!answer) return {model, effects};
  const answeredIds = [answer.request.id, ...model.answeredIds].slice(0, MAX_ANSWERED_IDS);
  return {model: {...model, answeredIds, isAdvancing: true}, effects};
}

/** Handles a key in a text field. Keys that follow the field's Enter without a pause still count as text. */
function pressInField(model: Model, action: KeyAction | undefined, key: KeyPress): Transition {
  const next = action ? ACTIONS[action](model, key) : typeText(model, key.text);
  if (key.burst && next.effects.some(isAnswer)) return lock(model);
  // `>` may follow a reply at once, to write the next one.
  const lastAction = next.effects.some(({kind}) => kind === 'reply') ? 'writeToSession' : undefined;
  const sequence: KeySequence | null =
    action === 'back' ? null : {...startSequence(next.model), typed: 'other', lastAction};
  return noteAnswer({...next, model: {...next.model, sequence}});
}

/** `>` opens its field at once, because no sentence starts with it. */
function mustStandAlone({text}: KeyPress, action: KeyAction | undefined): boolean {
  return action === 'stop' || (text !== '' && text !== '>');
}

/** What the board shows while a transition is pending. Undefined if the transition is safe to make at once. */
function describeAction({model, effects}: Transition): string | undefined {
  // Whatever is typed after this field has opened would be sent.
  if (model.view.name === 'answer' || model.view.name === 'message') return 'Opening the text field';
  return effects.map(describeEffect).find(Boolean);
}

function describeEffect(effect: BoardEffect): string | undefined {
  if (effect.kind === 'answer')
    return {allow: 'Allowing', deny: 'Denying', reply: 'Answering'}[effect.answer.decision];
  if (effect.kind === 'reply') return `Stopping ${nameOf(effect.session)}`;
  if (effect.kind === 'jump') return `Jumping to ${nameOf(effect.session)}`;
  if (effect.kind === 'dismiss') return `Dismissing ${effect.closed.label}`;
  if (effect.kind === 'resume') return `Resuming ${effect.target.label}`;
  if (effect.kind === 'mute') return effect.muted ? 'Muting' : 'Unmuting';
  if (effect.kind === 'setup') return 'Starting setup';
  // The rest of "quick fix" and its Enter would reach the shell, or the agent under the popup.
  return effect.kind === 'quit' ? 'Quitting' : undefined;
}

function hasTextField(model: Model): boolean {
  return TYPING.includes(keyScopeOf(model)) || model.view.name === 'requestClosed';
}

function isTextKey({name, text}: KeyPress): boolean {
  return text !== '' || name === 'enter' || name === 'backspace';
}
