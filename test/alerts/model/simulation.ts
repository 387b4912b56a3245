import {expect, onTestFinished, vi} from 'vitest';
import {Alerter} from '../../../src/alerts/alerter.ts';
import {loadChannels} from '../../../src/alerts/channels.ts';
import {interpretProbe} from '../../../src/alerts/model/presence.ts';
import {alertStateSchema} from '../../../src/alerts/model/state.ts';
import {readLog} from '../../../src/store/log.ts';
import {aBoard, aRequest, aSession} from '../../support/builders.ts';
import {enterSandbox} from '../../support/scratch.ts';

const CHANNELS = await loadChannels();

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

export const APPROVALS = {approvals: true, detail: 'requests'};

/** Makes the policy throw if it changes a state that it was given. */
function freeze(value) {
  if (typeof value !== 'object' || Object.isFrozen(value)) return value;
  Object.values(value).forEach(freeze);
  return Object.freeze(value);
}

/** Call before `startSimulation`, once for each test. */
export function useFakeClock() {
  enterSandbox();
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
    // The loop logs an error of its own there, and goes on.
    expect(readLog()).toEqual([]);
  });
}

/**
 * The sidecar's real alert loop, queue and channel registry, under a fake clock that starts at local noon. Only the
 * probes, the stored file and what each channel does with an alert are made up. A channel works, fails or hangs.
 */
export function startSimulation({alerts = {}, hasPhone = true, phone = {}} = {}) {
  vi.clearAllTimers();
  vi.setSystemTime(new Date(2030, 0, 15, 12));
  let settings: any = {
    alerts,
    phone: {enabled: hasPhone, server: 'https://ntfy.invalid', topic: 't', ...phone},
  };
  const context = {settings: aBoard({settings}).settings, muted: false, alertsDelegated: false};
  const sessions = new Map();
  const contexts = {};
  const lines = [];
  let stored;
  let ids = 0;
  let user = {};
  let sidecar;

  function start() {
    const life = {isDead: false};
    const act = (channel, effect) => async () => {
      const mode = life.isDead ? 'hangs' : sim.modes[channel];
      if (mode === 'hangs') return new Promise(() => {});
      sim.attempts++;
      if (mode === 'fails') throw new Error('it is broken');
      sim.effects.push({...effect, channel, atMs: Date.now()});
      return `fake ${channel}`;
    };
    const open = (name) => (channelContext) => {
      contexts[name] = channelContext;
      const {canWithdraw} = CHANNELS[name].abilities(context.settings);
      return {
        send: (alert) => act(name, {type: 'send', alert, isStrict: settings.privacy === 'strict'})(),
        withdraw: async (key) => canWithdraw && act(name, {type: 'withdraw', key})(),
      };
    };
    const alerter = new Alerter({
      channels: Object.fromEntries(
        Object.entries(CHANNELS).map(([name, channel]): any => [name, {...channel, open: open(name)}]),
      ),
      store: {
        read: () => stored && alertStateSchema.parse(JSON.parse(stored)),
        write: (state) => life.isDead || (stored = JSON.stringify(freeze(state))),
      },
      log: (_kind, text) => life.isDead || lines.push(text),
      async findUser() {
        sim.probes++;
        const probed = {
          idleMs: 0,
          locked: false,
          detached: false,
          watched: new Set<string>(),
          atBoard: false,
        };
        const options = {nowMs: Date.now(), awayByHand: false, awayAfterMinutes: 5};
        return interpretProbe({...probed, ...user}, [...sessions.keys()], options);
      },
      isDelegated: () => context.alertsDelegated,
      onDecision: () => Infinity,
    });
    sidecar = {alerter, life};
    publish();
  }

  function publish() {
    sidecar.alerter.update({...context, sessions: [...sessions.values()]});
  }

  function put(id, fields) {
    sessions.set(id, aSession({id, label: id, sinceMs: Date.now(), episode: `e${++ids}`, ...fields}));
    publish();
  }

  const sim: any = {
    get nowMs() {
      return Date.now();
    },
    /** What the channels did. */
    effects: [],
    /** By channel: `fails` or `hangs`. */
    modes: {},
    attempts: 0,
    probes: 0,
    sessions,
    state: () => JSON.parse(stored),
    put,
    request: (fields = {}) => aRequest({id: `request-${++ids}`, ...fields}),
    ask: (id = 'a', fields = {}) => put(id, {state: 'approval', requests: [sim.request()], ...fields}),
    finish: (id = 'a', durationMs = MINUTE, fields = {}) =>
      put(id, {
        state: 'done',
        unseen: true,
        detail: 'Done.',
        turn: {durationMs, filesWritten: 0, prompted: true},
        ...fields,
      }),
    work: (id = 'a') => put(id, {state: 'working'}),
    /** Changes a row within its episode. */
    change: (id, fields) => put(id, {...sessions.get(id), ...fields}),
    end(id) {
      sessions.delete(id);
      publish();
    },
    set(fields) {
      Object.assign(context, fields);
      publish();
    },
    configure(fields) {
      settings = {...settings, ...fields, phone: {...settings.phone, ...fields.phone}};
      sim.set({settings: aBoard({settings}).settings});
    },
    /** Nothing tells the policy: it has to probe. */
    be: (name) => void (user = USERS[name]),
    notify: (notice) => sidecar.alerter.notify(notice),
    /** Presses a button on the phone. */
    tap: (key, answeredId) => contexts['ntfy'].onButtonPress(key, answeredId),
    /** Kills the sidecar wherever it is, and starts another after that long. */
    restart(downMs = 0) {
      sidecar.life.isDead = true;
      void sidecar.alerter.stop();
      vi.setSystemTime(Date.now() + downMs);
      start();
    },
    /** Moves the clock with no timer firing, as a suspend or a wrong clock does. */
    jump(byMs) {
      vi.setSystemTime(Date.now() + byMs);
      publish();
    },
    pass: (durationMs = SECOND) => vi.advanceTimersByTimeAsync(durationMs),
    /** Lets time pass, and gives what the channels did since the last call, such as "banner" or "-banner". */
    async after(durationMs = SECOND) {
      await sim.pass(durationMs);
      const fresh = sim.effects.filter((effect) => !effect.told);
      for (const effect of fresh) effect.told = true;
      return fresh.map(({type, channel}) => (type === 'send' ? channel : `-${channel}`));
    },
    sent: (name) =>
      sim.effects.filter(({type, channel}) => type === 'send' && channel === name).map(({alert}) => alert),
    banners: () => sim.sent('banner'),
    log: () => lines,
  };
  start();
  return sim;
}
