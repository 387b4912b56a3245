import {paint} from '../../src/tui/text/line.ts';
import {SETTLE_MS} from '../../src/tui/update/guard.ts';
import {initialModel, update} from '../../src/tui/update/update.ts';
import {layoutFrame} from '../../src/tui/view/frame.ts';
import {aBoard, aRequest, aSession} from '../support/builders.ts';

/** A session that waits with these requests. */
export function asking(requests, fields = {}) {
  return aSession({state: 'approval', requests: [requests].flat(), ...fields});
}

/** Sessions with these fields, numbered and named in order. */
export function sessionsOf(...all) {
  return all.map((fields, index) =>
    aSession({id: `s${index + 1}`, number: index + 1, label: `project-${index + 1}`, ...fields}),
  );
}

/** A request with these questions. */
export function aQuestion(...questions) {
  const filled = questions.map(({options, ...question}) => ({
    header: '',
    multiple: false,
    options: options.map((label) => ({label, description: ''})),
    ...question,
  }));
  return aRequest({kind: 'question', tool: 'AskUserQuestion', body: {type: 'questions', questions: filled}});
}

/** The board's pure part on a clock of its own, with the wait for a settled screen done as the shell does it. */
export function openBoard(sessions, {width = 100, height = 24, mode = 'board', ...fields}: any = {}) {
  let nowMs = 0;
  let model = initialModel({
    mode,
    beacon: '',
    board: aBoard({sessions, ...fields}),
    size: {width, height},
    nowMs,
    home: '/home/dev',
  });
  let timer = {serial: model.sightSerial, dueMs: SETTLE_MS};
  const effects: any[] = [];

  function send(event) {
    const next = update(model, event, nowMs);
    model = next.model;
    effects.push(...next.effects);
    if (model.sightSerial !== timer.serial) timer = {serial: model.sightSerial, dueMs: nowMs + SETTLE_MS};
  }

  function wait(ms = 1000) {
    nowMs += ms;
    send(nowMs >= timer.dueMs ? {kind: 'settled', serial: timer.serial} : {kind: 'tick'});
  }

  function hit(name, burst = false) {
    const text = name === 'space' ? ' ' : name.length === 1 ? name : '';
    send({kind: 'key', key: {name, text, atMs: nowMs, burst}});
  }

  const lines = (palette: any = 'none') => layoutFrame(model).map((line) => paint(line, palette));
  return {
    effects,
    send,
    wait,
    /** Presses a key this instant. */
    hit,
    /** Presses keys as a person who reads does: each after a pause. */
    press(...names) {
      for (const name of names) {
        wait();
        hit(name);
      }
    },
    type: (text) => text.split('').forEach((name) => hit(name === ' ' ? 'space' : name)),
    receive: (next) => send({kind: 'board', beacon: '', board: aBoard({sessions: next, ...fields})}),
    lines,
    now: () => nowMs,
    screen: () => lines().join('\n'),
    selected: () => model.selectedId,
    answers: () =>
      effects.filter(({kind}) => kind === 'answer').map(({request, answer}) => ({id: request.id, ...answer})),
  };
}
