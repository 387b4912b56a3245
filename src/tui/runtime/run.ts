import os from 'node:os';
import type {Board} from '../../core/board.ts';
import {messageOf} from '../../core/errors.ts';
import {MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {readBoard, watchBoard} from '../../sessions/board.ts';
import {beaconMarker} from '../../device/beacon/status.ts';
import {listGrouping} from '../../store/user-flags.ts';
import type {Model} from '../model.ts';
import {plainTable} from '../plain-table.ts';
import {readingTimers} from '../update/guard.ts';
import {type BoardEffect, isAnswer, type Timer} from '../update/transition.ts';
import {type BoardEvent, initialModel, keyTimers, update} from '../update/update.ts';
import {registerBoard} from './registration.ts';
import {perform, type Runtime} from './effects.ts';
import {readInput} from './input.ts';
import {createMouseSwitch} from './mouse.ts';
import {openScreen, screenSize} from './screen.ts';

/** True when there is a terminal to draw on and to take keys from. */
export function hasScreen(): boolean {
  return process.stdout.isTTY && process.stdin.isTTY && process.env.TERM !== 'dumb';
}

/** Lets a caller send events to the board. It returns a function that receives each board. */
type Connect = (dispatch: (event: BoardEvent) => void) => (board: Board) => void;

/** Runs the live board until the user quits, which ends the process. With no terminal, it prints a plain table. */
export function showBoard(mode: Model['mode'], connect?: Connect): void {
  if (!hasScreen()) return console.log(plainTable(readBoard()));
  let show: ((board: Board) => void) | undefined;
  watchBoard((board) => {
    if (show) show(board);
    else show = start(mode, board, connect);
  });
}

/** Paints the first board, and returns the function that receives each later one. */
function start(mode: Model['mode'], board: Board, connect?: Connect): (next: Board) => void {
  const beacon = beaconMarker(board.settings);
  let model = initialModel({
    mode,
    board,
    beacon,
    size: screenSize(),
    nowMs: Date.now(),
    home: os.homedir(),
    grouping: listGrouping.read(),
  });
  let isDrawDue = false;
  let tickTimer: NodeJS.Timeout | undefined;
  const screen = openScreen((layouts) => dispatch({kind: 'inkLoaded', ...layouts}));
  const reportMouse = createMouseSwitch();
  const runtime: Runtime = {mode, dispatch, suspendTerminal, quit: () => process.exit(0)};
  const onElapsed = (timerId: string) => dispatch({kind: 'elapsed', timerId});
  const [runKeyTimers, runReadingTimers] = [createTimers(onElapsed), createTimers(onElapsed)];

  function dispatch(event: BoardEvent): void {
    const next = update(model, event, Date.now());
    model = next.model;
    runKeyTimers(keyTimers(model));
    // The next request's reading time must not wait for the disk.
    if (next.effects.some(isAnswer)) draw();
    next.effects.forEach(run);
    if (!isDrawDue) setImmediate(() => isDrawDue && draw());
    isDrawDue = true;
  }

  function run(effect: BoardEffect): void {
    perform(effect, runtime).catch((error: unknown) => {
      dispatch({kind: 'message', text: `That failed: ${messageOf(error)}`, role: 'danger'});
    });
  }

  function draw(): void {
    isDrawDue = false;
    if (!screen.isOpen()) return;
    screen.draw(model);
    reportMouse(model.board.settings.mouse);
    clearTimeout(tickTimer);
    tickTimer = setTimeout(dispatch, untilTextChanges(model), {kind: 'tick'});
    // Reading time counts from the frame that shows a request.
    runReadingTimers(readingTimers(model));
  }

  async function suspendTerminal<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (!screen.isOpen()) return undefined;
    registration?.onHidden(true);
    reportMouse(false);
    screen.leave();
    try {
      return await work();
    } finally {
      screen.enter();
      registration?.onHidden(false);
      dispatch({kind: 'returned'});
      dispatch({kind: 'resize', size: screenSize()});
    }
  }

  draw();
  const registration = mode === 'demo' ? undefined : registerBoard();
  registration?.onBoard(board);
  const tellCaller = connect?.(dispatch);
  tellCaller?.(board);
  readInput(process.stdin, {
    onKey(key) {
      if (!screen.isOpen()) return;
      dispatch({kind: 'key', key});
      registration?.onKey(model.board);
    },
    onPaste: (text) => dispatch({kind: 'paste', text}),
    onMouse(mouse) {
      if (!screen.isOpen() || !model.board.settings.mouse) return;
      dispatch({kind: 'mouse', mouse});
      registration?.onKey(model.board);
    },
    onFocus(focused) {
      registration?.onFocus(focused);
      // Until now the board may have been behind another window.
      if (focused) dispatch({kind: 'returned'});
    },
  });
  process.stdout.on('resize', () => dispatch({kind: 'resize', size: screenSize()}));
  // A terminal that is gone ends the input, or fails the next write.
  process.stdin.on('end', runtime.quit).on('error', runtime.quit);
  process.stdout.on('error', runtime.quit);
  for (const signal of ['SIGTERM', 'SIGHUP', 'SIGQUIT']) process.on(signal, runtime.quit);
  process.on('SIGCONT', () => dispatch({kind: 'returned'}));
  // While another program has the terminal, Ctrl-C is meant for that program.
  process.on('SIGINT', () => screen.isOpen() && runtime.quit());
  return (next) => {
    dispatch({kind: 'board', board: next, beacon: beaconMarker(next.settings)});
    // The reader's cleanups follow, and the screen should not wait for them.
    draw();
    registration?.onBoard(next);
    tellCaller?.(next);
  };
}

/** Ages count in seconds for a minute. After that they all change together, so a quiet board draws once a minute. */
function untilTextChanges({board, message, nowMs}: Model): number {
  const isRecent = (atMs: number) => Math.abs(nowMs - atMs) < MINUTE_MS;
  const isCounting =
    board.sessions.some(({sinceMs}) => isRecent(sinceMs)) ||
    board.closed.some(({closedAtMs}) => isRecent(closedAtMs));
  const periodMs = isCounting ? SECOND_MS : MINUTE_MS;
  return Math.min(periodMs - (nowMs % periodMs), (message?.untilMs ?? Infinity) - nowMs);
}

/** Returns a function that makes the running timers match a list: it starts new ones and stops those not listed. */
function createTimers(onElapsed: (id: string) => void): (timers: Timer[]) => void {
  const running = new Map<string, NodeJS.Timeout>();

  function startTimer({id, ms}: Timer): void {
    const finish = () => running.get(id) === handle && running.delete(id) && onElapsed(id);
    // Node reads input between a timer and an immediate. So even on a busy machine, a key that was typed during the
    // wait is handled before the wait ends.
    const handle = setTimeout(() => setImmediate(finish), ms);
    running.set(id, handle);
  }

  return (timers) => {
    for (const [id, handle] of running) {
      if (timers.some((timer) => timer.id === id)) continue;
      clearTimeout(handle);
      running.delete(id);
    }
    for (const timer of timers) if (!running.has(timer.id)) startTimer(timer);
  };
}
