import type {Board} from '../../core/board.ts';
import type {LogEntry} from '../../store/log.ts';
import {actionOf} from '../keys.ts';
import type {Key, Model, Size} from '../model.ts';
import type {Tone} from '../theme.ts';
import {fieldOf} from '../view/footer.ts';
import {ACTIONS} from './actions.ts';
import {reconcile} from './reconcile.ts';
import {refuse, saying, showing, type Step, step} from './step.ts';
import {edit} from './typing.ts';

export type Event =
  | {kind: 'key'; key: Key}
  | {kind: 'paste'; text: string}
  | {kind: 'board'; board: Board; beacon: string}
  | {kind: 'resize'; size: Size}
  | {kind: 'log'; entries: LogEntry[]}
  | {kind: 'message'; text: string; tone: Tone}
  // The sight with this serial has been on screen for long enough.
  | {kind: 'settled'; serial: number}
  // `hidden`: the screen was out of the user's sight, as after Ctrl-Z.
  | {kind: 'tick' | 'closeView' | 'hidden'};

/** The model that the first frame shows. */
export function initialModel(
  start: Pick<Model, 'mode' | 'board' | 'beacon' | 'size' | 'nowMs' | 'home'>,
): Model {
  const model: Model = {
    ...start,
    view: {name: 'list'},
    filter: '',
    selectedId: null,
    requestId: null,
    top: 0,
    scroll: 0,
    readToEnd: false,
    message: null,
    lastKey: null,
    touchedAtMs: -Infinity,
    sight: null,
    sightSerial: 0,
    settled: false,
    answeredId: null,
    lostAtMs: -Infinity,
  };
  return reconcile(model, model);
}

/** All that the board does, as a pure function. */
export function update(before: Model, event: Event, nowMs: number): Step {
  const {model, effects} = handle({...before, nowMs}, event);
  return {model: reconcile(model, before), effects};
}

function handle(model: Model, event: Event): Step {
  switch (event.kind) {
    case 'key': {
      const next = press({...model, message: null, touchedAtMs: model.nowMs}, event.key);
      return {...next, model: {...next.model, lastKey: event.key, lostAtMs: -Infinity}};
    }
    case 'paste':
      return fieldOf(model)
        ? edit(model, (text) => text + event.text)
        : refuse(model, 'Pasted text does nothing here.');
    case 'board':
      return {
        model: {...model, board: event.board, beacon: event.beacon},
        effects: model.view.name === 'log' ? [{kind: 'readLog'}] : [],
      };
    case 'resize':
      return step({...model, size: event.size});
    case 'log':
      return step(
        model.view.name === 'log' ? {...model, view: {name: 'log', entries: event.entries}} : model,
      );
    case 'message':
      return step(saying(model, event.text, event.tone));
    case 'settled':
      return step({...model, settled: model.settled || event.serial === model.sightSerial});
    case 'closeView':
      return step(showing(model, {name: 'list'}));
    case 'hidden':
      return step({...model, sight: null, settled: false});
    case 'tick':
      return step(model);
  }
}

function press(model: Model, key: Key): Step {
  const action = actionOf(model.view.name, key.name);
  return action ? ACTIONS[action](model, key) : edit(model, (text) => text + key.text);
}
