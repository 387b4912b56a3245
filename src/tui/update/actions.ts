import {type Session, nameOf} from '../../core/session.ts';
import type {KeyAction} from '../keys.ts';
import {type Model, selectedRequest, selectedSession, selectedUsageSession} from '../model.ts';
import {allow, always, showQuestions, deny, explain} from './answering.ts';
import {confirmChoice, pick, previousQuestion, tick, write} from './choosing.ts';
import {dismiss, onClosed, resume, switchGrouping, toggleClosed} from './list-actions.ts';
import {move, nextNeed, nextRequest, turnPage} from './moving.ts';
import {closeReplyField, stop, whyNoSession, writeToSession} from './replying.ts';
import {
  type ActionHandler,
  refuseKey,
  withMessage,
  withView,
  type Transition,
  transition,
  toList,
} from './transition.ts';
import {EDIT_ACTIONS, moveLine, submit} from './typing.ts';
import {
  choosePeriod,
  openUsage,
  resizePeriod,
  resumeFromUsage,
  shiftPeriod,
  switchUsagePage,
} from './usage.ts';

function onSession(handle: (model: Model, session: Session) => Transition): ActionHandler {
  return (model) => {
    const session = selectedSession(model);
    return session ? handle(model, session) : refuseKey(model, whyNoSession(model));
  };
}

function jump(model: Model, session: Session): Transition {
  const selected = {...model, selectedId: session.id};
  if (!session.location && session.locationChoices.length > 0)
    return transition(withView(selected, {name: 'picker', cursor: 0}));
  return transition(selected, {kind: 'jump', session});
}

function jumpFromUsage(model: Model): Transition {
  const session = selectedUsageSession(model);
  return session ? jump(toList(model), session) : resumeFromUsage(model);
}

function toggleOpen(model: Model, session: Session): Transition {
  if (model.view.name === 'open') return transition(toList(model));
  const request = selectedRequest(model);
  const questions = request?.status === 'open' && request.body.type === 'questions' && request.body.questions;
  const opened = questions ? showQuestions(model, questions.length) : withView(model, {name: 'open'});
  return transition(opened, {kind: 'seen', session, seen: true});
}

function back(model: Model): Transition {
  const {view, filter, mode} = model;
  if (model.replyField) return transition(closeReplyField(model, model.replyField));
  if (view.name === 'answer') return transition({...model, view: {...view, name: 'question'}});
  if (view.name === 'list' && filter === '' && mode === 'popup') return transition(model, {kind: 'quit'});
  return transition({...toList(model), filter: view.name === 'list' || view.name === 'filter' ? '' : filter});
}

function mute(model: Model, session: Session | null): Transition {
  const muted = !(session ?? model.board).muted;
  const text = `${session ? nameOf(session) : 'Everything'} is ${muted ? 'muted for 30 minutes' : 'no longer muted'}.`;
  return transition(withMessage(model, text), {kind: 'mute', sessionId: session?.id ?? null, muted});
}

export const ACTIONS: Record<KeyAction, ActionHandler> = {
  allow,
  deny,
  explain,
  writeToSession,
  stop,
  always,
  open: onClosed(toggleClosed, onSession(toggleOpen)),
  previousRequest: nextRequest(-1),
  nextRequest: nextRequest(1),

  jump: onClosed(resume, (model, key) =>
    model.view.name === 'usage' ? jumpFromUsage(model) : onSession(jump)(model, key),
  ),
  jumpToNumber(model, key) {
    const session = model.board.sessions.find(({number}) => String(number) === key.name);
    return session ? jump(model, session) : refuseKey(model, `No session has the number ${key.name}.`);
  },
  nextNeed: nextNeed(1),
  previousNeed: nextNeed(-1),
  seen: onClosed(
    dismiss,
    onSession((model, session) => transition(model, {kind: 'seen', session, seen: true})),
  ),
  unseen: onSession((model, session) => transition(model, {kind: 'seen', session, seen: false})),
  mute: onSession(mute),
  muteAll: (model) => mute(model, null),
  switchGrouping,
  filter: (model) => transition(withView(model, {name: 'filter'})),

  down: move(1),
  up: move(-1),
  first: move(-Infinity),
  last: move(Infinity),
  pageUp: turnPage(-1),
  pageDown: turnPage(1),

  tick,
  pick,
  confirm: confirmChoice,
  write,
  previousQuestion,

  submit,
  ...EDIT_ACTIONS,
  lineUp: moveLine(-1),
  lineDown: moveLine(1),

  nextUsagePage: switchUsagePage(1),
  previousUsagePage: switchUsagePage(-1),
  choosePeriod,
  earlier: shiftPeriod(-1),
  later: shiftPeriod(1),
  addDay: resizePeriod(1),
  removeDay: resizePeriod(-1),

  setup: (model) => transition(model, {kind: 'setup'}),
  usage: openUsage,
  log: (model) =>
    model.view.name === 'log'
      ? back(model)
      : transition(withView(model, {name: 'log', entries: []}), {kind: 'readLog'}),
  info: (model) => (model.view.name === 'info' ? back(model) : transition(withView(model, {name: 'info'}))),
  help: (model) => (model.view.name === 'help' ? back(model) : transition(withView(model, {name: 'help'}))),
  back,
  quit: (model) => transition(model, {kind: 'quit'}),
  interrupt: (model) => transition(model, {kind: 'quit'}),
  suspend: (model) => transition(model, {kind: 'suspend'}),
  closePopup: (model) => (model.mode === 'popup' ? transition(model, {kind: 'quit'}) : transition(model)),
};
