import {type Model, type QuestionChoices, selectedRequest, selectedSession} from '../model.ts';
import {answerWith, onRequest} from './answering.ts';
import {ifRead} from './guard.ts';
import {type ActionHandler, refuseKey, withView, transition, toList} from './transition.ts';

/** The cursor of the current menu, and the number of choices. */
export function findMenuCursor(model: Model): {cursor: number; count: number} | undefined {
  const {view} = model;
  if (view.name === 'picker')
    return {cursor: view.cursor, count: selectedSession(model)?.locationChoices.length ?? 0};
  if (view.name === 'always') return {cursor: view.cursor, count: selectedRequest(model)?.offers.length ?? 0};
  const current = currentQuestion(model);
  return (
    current && {
      cursor: current.chosen.cursor,
      count: current.question.options.length + (current.question.isChoiceOnly ? 0 : 1),
    }
  );
}

export function withCursor(model: Model, cursor: number): Model {
  return 'cursor' in model.view ? {...model, view: {...model.view, cursor}} : withChoices(model, {cursor});
}

/** Changes the choices for the current question. */
export function withChoices(model: Model, change: Partial<QuestionChoices>): Model {
  const {view} = model;
  if (!('choices' in view)) return model;
  const choices = view.choices.map((each, index) => (index === view.index ? {...each, ...change} : each));
  return {...model, view: {...view, choices}};
}

function currentQuestion(model: Model) {
  const [{view}, body] = [model, selectedRequest(model)?.body];
  if (!('choices' in view) || body?.type !== 'questions') return undefined;
  const [question, chosen] = [body.questions[view.index], view.choices[view.index]];
  if (!question || !chosen) return undefined;
  const isOnText = chosen.cursor === question.options.length;
  return {view, questions: body.questions, question, chosen, isOnText};
}

function toggled(picked: number[], index: number): number[] {
  return picked.includes(index)
    ? picked.filter((other) => other !== index)
    : [...picked, index].sort((a, b) => a - b);
}

/** Ticks or unticks the choice under the cursor, where several can be taken. */
export const tick: ActionHandler = (model) => {
  const {view} = model;
  if (view.name === 'always') {
    // A session has one mode, so ticking a mode unticks any other.
    const isMode = (index: number) => selectedRequest(model)?.offers[index]?.kind === 'mode';
    const kept = view.picked.filter(
      (index) => index === view.cursor || !isMode(index) || !isMode(view.cursor),
    );
    return transition({...model, view: {...view, picked: toggled(kept, view.cursor)}});
  }
  const current = currentQuestion(model);
  if (current?.isOnText) return refuseKey(model, 'Press > to type an answer.');
  if (!current?.question.multiple) return transition(model);
  return transition(withChoices(model, {picked: toggled(current.chosen.picked, current.chosen.cursor)}));
};

/** Opens the field for an answer of the user's own. */
export const write: ActionHandler = (model) => {
  const current = currentQuestion(model);
  if (!current) return transition(model);
  if (current.question.isChoiceOnly) return refuseKey(model, 'This question takes only one of its choices.');
  const moved = withCursor(model, current.question.options.length);
  return transition('choices' in moved.view ? {...moved, view: {...moved.view, name: 'answer'}} : moved);
};

/** Takes or ticks a choice by its number. */
export const pick: ActionHandler = (model, key) => {
  const cursor = Number(key.name) - 1;
  if (cursor >= (findMenuCursor(model)?.count ?? 0))
    return refuseKey(model, `There is no choice ${key.name}.`);
  if (cursor === currentQuestion(model)?.question.options.length) return write(model, key);
  const isTicked = model.view.name === 'always' || currentQuestion(model)?.question.multiple;
  return (isTicked ? tick : confirmChoice)(withCursor(model, cursor), key);
};

export const confirmChoice: ActionHandler = (model, key) => {
  const {view} = model;
  if (view.name === 'picker') {
    const session = selectedSession(model);
    const chosen = session?.locationChoices[view.cursor];
    if (!session || !chosen?.pid) return transition(model);
    const jump = {kind: 'jump', session: {...session, location: chosen}} as const;
    return transition(toList(model), {kind: 'chooseLocation', session, pid: chosen.pid}, jump);
  }
  if (view.name === 'always') {
    if (view.picked.length === 0)
      return refuseKey(model, 'Tick at least one with space, or go back and allow it once.');
    return answerWith({decision: 'allow', offers: view.picked})(model, key);
  }
  const current = currentQuestion(model);
  const wantsText = current?.isOnText && (!current.question.multiple || current.chosen.text === '');
  return (wantsText ? write : finishQuestion)(model, key);
};

/** Goes to the next question, or sends all the answers after the last one. */
export const finishQuestion = onRequest((model, key) => {
  const current = currentQuestion(model);
  if (!current) return transition(model);
  const {view, questions} = current;
  const replies = view.choices.map(({cursor, picked, text}, index) => {
    const {options = [], multiple = false} = questions[index] ?? {};
    const chosen = multiple ? [...picked, options.length] : [cursor];
    return chosen.map((choice) => options[choice]?.label ?? text.trim()).filter(Boolean);
  });
  const remedy = view.name === 'answer' ? 'Type an answer first.' : 'Tick at least one with space.';
  if (replies[view.index]?.length === 0) return refuseKey(model, remedy);
  if (view.index === questions.length - 1) return answerWith({decision: 'reply', replies})(model, key);
  return ifRead(model, transition(withView(model, {...view, name: 'question', index: view.index + 1})));
});

export const previousQuestion: ActionHandler = (model) => {
  const {view} = model;
  if (!('choices' in view) || view.index === 0) return transition(model);
  return transition(withView(model, {...view, index: view.index - 1}));
};
