import {noticeCause} from '../../../src/core/alerts/causes.ts';
import {resumeLedger} from '../../../src/core/alerts/ledger.ts';
import {decide} from '../../../src/core/alerts/policy.ts';
import {locate} from '../../../src/core/alerts/whereabouts.ts';
import {aBoard, aRequest, aSession} from '../../support/builders.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;

export const USERS = {
  nearby: {},
  watching: {watched: new Set(['a'])},
  atBoard: {atBoard: true},
  idle: {idleMs: 5 * MINUTE, watched: new Set(['a'])},
  locked: {locked: true},
  detached: {detached: true},
  unknown: {idleMs: null},
};

/**
 * The policy under a fake clock that starts at local noon. Like the sidecar, it decides only when the board changes
 * or the policy asked for it: so a wake-up or a probe that the policy forgets is a missed alert here too.
 */
export function createDesk({alerts = {}, hasPhone = true} = {}) {
  let ledger = {};
  let wishes = {wakeAtMs: Infinity, probeAfterMs: Infinity};
  let probedAtMs = -Infinity;
  let episodes = 0;
  let user = {};
  let notices = [];
  const sessions = new Map();
  const conditions = {
    settings: aBoard({settings: {alerts}}).settings,
    muted: false,
    claimed: false,
    hasPhone,
  };

  function think(where?) {
    const situation = {...conditions, nowMs: desk.nowMs, sessions: [...sessions.values()], where, notices};
    const decision = decide(ledger, situation);
    ledger = JSON.parse(JSON.stringify(decision.ledger));
    wishes = decision;
    desk.effects.push(...decision.effects.map((effect) => ({...effect, atMs: desk.nowMs})));
  }

  function probe() {
    probedAtMs = desk.nowMs;
    desk.probes++;
    const probed = {idleMs: 0, locked: false, detached: false, watched: new Set(), atBoard: false, ...user};
    think(locate(probed, [...sessions.keys()], {nowMs: desk.nowMs, awayByHand: false, awayAfterMinutes: 5}));
  }

  function put(id, fields) {
    const fresh = {id, label: id, sinceMs: desk.nowMs, episode: `e${++episodes}`};
    sessions.set(id, aSession({...fresh, ...fields}));
    think();
  }

  const desk: any = {
    nowMs: new Date(2030, 0, 15, 12).getTime(),
    effects: [],
    probes: 0,
    sessions,
    ledger: () => ledger,
    put,
    ask: (id = 'a', fields = {}) => put(id, {state: 'approval', requests: [aRequest()], ...fields}),
    finish: (id = 'a', durationMs = MINUTE, fields = {}) =>
      put(id, {state: 'done', unseen: true, detail: 'Done.', turn: {durationMs, filesWritten: 0}, ...fields}),
    work: (id = 'a') => put(id, {state: 'working'}),
    /** Changes a row within its episode. */
    change: (id, fields) => put(id, {...sessions.get(id), ...fields}),
    end(id) {
      sessions.delete(id);
      think();
    },
    set(fields) {
      Object.assign(conditions, fields);
      think();
    },
    /** Nothing tells the policy: it has to probe. */
    be: (name) => void (user = USERS[name]),
    notify(notice) {
      notices = [noticeCause(notice, desk.nowMs)];
      desk.set({});
      desk.pass(0);
      notices = [];
    },
    restart() {
      ledger = resumeLedger(ledger);
      think();
    },
    /** Moves the clock with no timer firing, as a suspend or a wrong clock does. */
    jump(byMs) {
      desk.nowMs += byMs;
      probedAtMs += byMs;
      think();
    },
    pass(durationMs = SECOND) {
      const endMs = desk.nowMs + durationMs;
      for (let turnsAtOnce = 0; turnsAtOnce < 10;) {
        const probeAtMs = wishes.probeAfterMs === Infinity ? Infinity : probedAtMs + wishes.probeAfterMs;
        const nextMs = Math.max(desk.nowMs, Math.min(probeAtMs, wishes.wakeAtMs));
        if (nextMs > endMs) return void (desk.nowMs = endMs);
        turnsAtOnce = nextMs === desk.nowMs ? turnsAtOnce + 1 : 0;
        desk.nowMs = nextMs;
        if (probeAtMs <= nextMs) probe();
        else think();
      }
      throw new Error('The policy spins.');
    },
    /** Lets time pass, and gives what happened since the last call, such as "banner" or "-banner". */
    after(durationMs = SECOND) {
      desk.pass(durationMs);
      const fresh = desk.effects.filter((effect) => effect.type !== 'log' && !effect.told);
      for (const effect of fresh) effect.told = true;
      return fresh.map(({type, channel}) => (type === 'send' ? channel : `-${channel}`));
    },
    banners: () =>
      desk.effects
        .filter(({type, channel}) => type === 'send' && channel === 'banner')
        .map(({alert}) => alert),
    log: () => desk.effects.filter(({type}) => type === 'log').map(({text}) => text),
  };
  return desk;
}
