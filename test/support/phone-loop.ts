import {onTestFinished} from 'vitest';
import {interpretProbe} from '../../src/alerts/model/presence.ts';
import {loadChannels} from '../../src/alerts/channels.ts';
import {Alerter} from '../../src/alerts/alerter.ts';
import {answers} from '../../src/approvals/answers.ts';
import {log} from '../../src/store/log.ts';
import {aBoard, aSession} from './builders.ts';

const CHANNELS = await loadChannels();

export const APPROVALS = {approvals: true, detail: 'requests'};

export const asking = (...requests) =>
  aSession({state: 'approval', label: 'billing-api · secret-branch', requests});

export const answerTo = (id) => answers.read(id)?.answer;

/** The sidecar's alert loop with the real phone channels only, for a user who is away. Boards are given by hand. */
export function startPhoneLoop(phone) {
  const settings = {phone};
  let stored;
  let board;

  const start = () =>
    new Alerter({
      channels: {ntfy: CHANNELS.ntfy, imessage: CHANNELS.imessage},
      store: {read: () => stored, write: (state) => (stored = state)},
      log,
      async findUser({sessions}) {
        const probed = {idleMs: 0, locked: true, detached: false, watched: new Set<string>(), atBoard: false};
        const ids = sessions.map(({id}) => id);
        return interpretProbe(probed, ids, {nowMs: Date.now(), awayByHand: false, awayAfterMinutes: 5});
      },
      isDelegated: () => false,
      onDecision: () => Infinity,
    });
  let alerter = start();
  onTestFinished(() => alerter.stop());

  /** Gives the loop a board with these sessions. `fields.settings` are laid over the first ones. */
  function show(sessions, fields: any = {}) {
    const changed = {...fields.settings, phone: {...phone, ...fields.settings?.phone}};
    board = aBoard({...fields, settings: {...settings, ...changed}, sessions: [sessions].flat()});
    alerter.update(board);
  }

  return {
    show,
    isBusy: () => alerter.isBusy,
    stop: () => alerter.stop(),
    restart: async (sessions) => {
      await alerter.stop();
      alerter = start();
      show(sessions);
    },
  };
}
