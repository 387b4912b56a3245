import {alertStateSchema} from './model/state.ts';
import {loadChannels} from './channels.ts';
import {findUser} from './presence/find-user.ts';
import {log, logErrors} from '../store/log.ts';
import {defineRecords} from '../store/records.ts';
import type {Service, Sidecar} from '../core/service.ts';
import {Alerter} from './alerter.ts';
import {Holds} from './intercepts.ts';
import {lastPromptMs, presenceInterval, publishPresence} from './presence/publish.ts';
import {type Signals, watchSignals} from './presence/inputs.ts';

const STATE_KEY = 'ledger';
const states = defineRecords('alerts', alertStateSchema);

/** Connects the alert loop to the real channels, files and probes, and to the other work that needs a probe. */
export async function startAlerts(): Promise<Service & Sidecar> {
  let signals: Signals;
  let promptedAtMs = Infinity;
  const holds = new Holds();
  const alerter = new Alerter({
    channels: await loadChannels(),
    store: {read: () => states.read(STATE_KEY), write: (state) => states.write(STATE_KEY, state)},
    log,
    findUser,
    isDelegated: () => signals.claimed,
    onDecision(board, where) {
      if (where) logErrors('presence', () => publishPresence(board, where));
      return Math.min(holds.update(board.sessions, where), presenceInterval(board, signals.isBoardOpen));
    },
  });

  const watcher = watchSignals((current) => {
    signals = current;
    if (signals.hasMoved) alerter.noteUserMoved();
    alerter.decide();
  });

  return {
    update(board) {
      if (lastPromptMs(board) > promptedAtMs) alerter.noteUserMoved();
      promptedAtMs = lastPromptMs(board);
      alerter.update(board);
    },
    notify: (notice) => alerter.notify(notice),
    isBusy: () => signals.isBoardOpen || alerter.isBusy,
    stop() {
      watcher.stop();
      holds.stop();
      return alerter.stop();
    },
  };
}
