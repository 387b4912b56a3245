import {type Session, nameOf} from '../../core/session.ts';
import type {Action} from '../keys.ts';
import {type Model, selectedRequest, selectedSession, selectedUsageSession} from '../model.ts';
import {allow, always, askingQuestions, deny, explain} from './answering.ts';
import {confirm, pick, previousQuestion, tick, write} from './choosing.ts';
import {move, nextNeed, nextRequest, turnPage} from './moving.ts';
import {type Handler, refuse, saying, showing, type Step, step} from './step.ts';
import {edit, erase, eraseWord, submit} from './typing.ts';
import {choosePeriod, openUsage, resizePeriod, shiftPeriod, switchUsagePage} from './usage.ts';

function onSession(handle: (model: Model, session: Session) => Step): Handler {
  return (model) => {
    const session = selectedSession(model);
    return session ? handle(model, session) : refuse(model, 'No session is selected.');
  };
}

const toList = (model: Model) => showing(model, {name: 'list'});

function jump(model: Model, session: Session): Step {
  const selected = {...model, selectedId: session.id};
  if (!session.location && session.locationChoices.length > 0)
    return step(showing(selected, {name: 'picker', cursor: 0}));
  return step(selected, {kind: 'jump', session});
}

function jumpFromUsage(model: Model): Step {
  const session = selectedUsageSession(model);
  return session ? jump(toList(model), session) : step(model);
}

function open(model: Model, session: Session): Step {
  if (model.view.name === 'open') return step(toList(model));
  const request = selectedRequest(model);
  const questions = request?.status === 'open' && request.body.type === 'questions' && request.body.questions;
  const opened = questions ? askingQuestions(model, questions.length) : showing(model, {name: 'open'});
  return step(opened, {kind: 'seen', session, seen: true});
}

function back(model: Model): Step {
  const {view, filter, mode} = model;
  if (view.name === 'reply') return step({...model, view: {...view, name: 'question'}});
  if (view.name === 'list' && filter === '' && mode === 'popup') return step(model, {kind: 'quit'});
  return step({...toList(model), filter: view.name === 'list' || view.name === 'filter' ? '' : filter});
}

function mute(model: Model, session: Session | null): Step {
  const muted = !(session ?? model.board).muted;
  const text = `${session ? nameOf(session) : 'Everything'} is ${muted ? 'muted for 30 minutes' : 'no longer muted'}.`;
  return step(saying(model, text), {kind: 'mute', sessionId: session?.id ?? null, muted});
}

/** What each action of the key table does. */
export const ACTIONS: Record<Action, Handler> = {
  allow,
  deny,
  explain,
  always,
  open: onSession(open),
  previousRequest: nextRequest(-1),
  nextRequest: nextRequest(1),

  jump: (model, key) => (model.view.name === 'usage' ? jumpFromUsage(model) : onSession(jump)(model, key)),
  jumpToNumber(model, key) {
    const session = model.board.sessions.find(({number}) => String(number) === key.name);
    return session ? jump(model, session) : refuse(model, `No session has the number ${key.name}.`);
  },
  nextNeed: nextNeed(1),
  previousNeed: nextNeed(-1),
  seen: onSession((model, session) => step(model, {kind: 'seen', session, seen: true})),
  unseen: onSession((model, session) => step(model, {kind: 'seen', session, seen: false})),
  mute: onSession(mute),
  muteAll: (model) => mute(model, null),
  filter: (model) => step(showing(model, {name: 'filter'})),

  down: move(1),
  up: move(-1),
  first: move(-Infinity),
  last: move(Infinity),
  pageUp: turnPage(-1),
  pageDown: turnPage(1),

  tick,
  pick,
  confirm,
  write,
  previousQuestion,

  submit,
  erase,
  eraseWord,
  eraseAll: (model) => edit(model, () => ''),

  nextUsagePage: switchUsagePage(1),
  previousUsagePage: switchUsagePage(-1),
  choosePeriod,
  earlier: shiftPeriod(-1),
  later: shiftPeriod(1),
  addDay: resizePeriod(1),
  removeDay: resizePeriod(-1),

  setup: (model) => step(model, {kind: 'setup'}),
  usage: openUsage,
  log: (model) =>
    model.view.name === 'log'
      ? back(model)
      : step(showing(model, {name: 'log', entries: []}), {kind: 'readLog'}),
  help: (model) => (model.view.name === 'help' ? back(model) : step(showing(model, {name: 'help'}))),
  back,
  quit: (model) => step(model, {kind: 'quit'}),
  interrupt: (model) => step(model, {kind: 'quit'}),
  suspend: (model) => step(model, {kind: 'suspend'}),
  closePopup: (model) => (model.mode === 'popup' ? step(model, {kind: 'quit'}) : step(model)),
};
