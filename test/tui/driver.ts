import {paint} from '../../src/core/terminal-text/line.ts';
import {readingTimers} from '../../src/tui/update/guard.ts';
import {initialModel, keyTimers, update} from '../../src/tui/update/update.ts';
import {usageLayout} from '../../src/tui/usage/frame.ts';
import * as conversationLayout from '../../src/tui/conversation/layout.ts';
import {conversationKey} from '../../src/tui/model.ts';
import {layoutFirstPaint, layoutFrame} from '../../src/tui/view/frame.ts';
import {sumTotals} from '../../src/usage/model/report.ts';
import {aBoard, aRequest, aSession} from '../support/builders.ts';
import {frameLines} from './frame-lines.ts';

const KEY_NAMES = {' ': 'space', '⏎': 'enter', '⌫': 'backspace', '⇥': 'tab', '✂': 'ctrl-x', '✎': 'ctrl-s'};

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

/** The fields of a session that takes replies and stops. */
export const REPLIES_ON = {whyNoReply: null, whyNoStop: null, conversationId: 'c1'};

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

/** A usage report of one day, in which each of these conversations cost a dollar. */
export function aReportOf(...conversationIds) {
  const [date, totals] = ['2027-01-01', {...sumTotals([]), steps: 1, usd: 1}];
  const sessions = conversationIds.map((id) => ({
    ...totals,
    id,
    project: '/w/billing',
    lastDate: date,
    agent: 'claude',
    cwd: '/w/billing',
    configDir: '/h/.claude',
    title: null,
  }));
  const lists = {models: [], projects: [], weeklyShares: [], dearer: [], problems: []};
  return {...lists, from: date, to: date, totals, spentOn: {}, days: [{...totals, date}], sessions};
}

/** The board's pure part on a clock of its own, which runs the timers that the model asks for. */
export function openBoard(
  sessions,
  {width = 100, height = 24, mode = 'board', hasInk = true, ...fields}: any = {},
) {
  let nowMs = 0;
  let model = initialModel({
    mode,
    beacon: '',
    board: aBoard({sessions, ...fields}),
    size: {width, height},
    nowMs,
    home: '/home/dev',
  });
  let dueTimes = new Map<string, number>();
  let replyCount = 0;
  const effects: any[] = [];
  const watches: any[] = [];

  function startTimers() {
    const timers = [...keyTimers(model), ...readingTimers(model)];
    dueTimes = new Map(timers.map(({id, ms}) => [id, dueTimes.get(id) ?? nowMs + ms]));
  }

  function send(event) {
    const next = update(model, event, nowMs);
    model = next.model;
    for (const effect of next.effects)
      if (effect.kind === 'watchConversation') watches.push(effect.watch);
      else effects.push(effect);
    startTimers();
    next.effects.filter(({kind}) => kind === 'reply').forEach(confirmStored);
  }

  /** As the runtime does. The replies get the ids reply-1, reply-2 and so on. */
  function confirmStored({session, content: {kind, text = ''}}: any) {
    const {id: sessionId, conversationId, label: name} = session;
    const id = `reply-${++replyCount}`;
    send({
      kind: 'replySent',
      sent: {id, kind, text, sessionId, conversationId, name, status: 'sending', reason: null},
    });
  }

  function wait(ms = 1000, afterTimer = () => {}) {
    const endMs = nowMs + ms;
    for (;;) {
      const [timerId, dueMs] = [...dueTimes].sort((a, b) => a[1] - b[1])[0] ?? ['', Infinity];
      if (dueMs > endMs) break;
      nowMs = dueMs;
      send({kind: 'elapsed', timerId});
      afterTimer();
    }
    nowMs = endMs;
    send({kind: 'tick'});
  }

  function hit(name, burst = false) {
    const text = name === 'space' ? ' ' : name.length === 1 ? name : '';
    send({kind: 'key', key: {name, text, burst}});
  }

  const loadInk = () => send({kind: 'inkLoaded', usageLayout, conversationLayout});
  if (hasInk) loadInk();
  const lines = (palette: any = 'none') => frameLines(layoutFrame(model)).map((line) => paint(line, palette));
  return {
    effects,
    /** Each conversation that the board asked for, and null where it stopped watching. */
    watches,
    /** Answers the latest request for a conversation. */
    receiveConversation: (result) =>
      send({kind: 'conversation', key: conversationKey(watches.at(-1).target), result}),
    loadInk,
    frame: () => layoutFrame(model),
    firstPaint: () => layoutFirstPaint(model).map((line) => paint(line, 'none')),
    send,
    wait,
    /** Presses a key this instant. */
    hit,
    /** Presses keys as a person who reads does, with a pause before and after each. */
    press(...names) {
      for (const name of names) {
        wait(500);
        hit(name);
        wait(500);
      }
    },
    /** Types text, in which ⏎ is Enter, ⌫ is Backspace, ⇥ is Tab, ✂ is Ctrl-X and ✎ is Ctrl-S, with `gapMs` between the keys. */
    type(text, gapMs = 0) {
      for (const [index, character] of text.split('').entries()) {
        if (index > 0) wait(gapMs);
        hit(KEY_NAMES[character] ?? character);
      }
    },
    receive: (next) => send({kind: 'board', beacon: '', board: aBoard({sessions: next, ...fields})}),
    /** Answers the latest request for a usage report. */
    receiveReport(result) {
      const {query} = effects.findLast(({kind}) => kind === 'loadReport');
      send({kind: 'report', loaded: {...query, ...result}});
    },
    view: (): any => model.view,
    lines,
    timerCount: () => dueTimes.size,
    now: () => nowMs,
    screen: () => lines().join('\n'),
    selected: () => model.selectedId,
    /** The effects that reach beyond the board. */
    actions: () =>
      effects.filter(({kind}) => !['seen', 'saveGrouping', 'readLog', 'loadReport'].includes(kind)),
    replies: () =>
      effects
        .filter(({kind}) => kind === 'reply')
        .map(({session, content}) => ({to: session.conversationId, ...content})),
    answers: () =>
      effects.filter(({kind}) => kind === 'answer').map(({request, answer}) => ({id: request.id, ...answer})),
  };
}
