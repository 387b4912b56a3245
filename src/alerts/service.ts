import type {Service, Sidecar} from '../core/service.ts';
import {log, logErrors} from '../store/log.ts';
import {defineRecord} from '../store/records.ts';
import {Alerter} from './alerter.ts';
import {loadChannels} from './channels.ts';
import {Interceptor} from './intercepts.ts';
import {alertStateSchema} from './model/state.ts';
import {
  findUser,
  lastPromptMs,
  type PresenceInputs,
  presenceInterval,
  probePauseMs,
  publishPresence,
  watchForVisits,
  watchPresenceInputs,
} from './presence.ts';

/** The stored file keeps its older name, `ledger`. */
const alertState = defineRecord('alerts', alertStateSchema, 'ledger');

/** Connects the alert loop to the real channels, files and probes, and to the other work that needs a probe. */
export async function startAlerts(): Promise<Service & Sidecar> {
  let inputs: PresenceInputs;
  let promptedAtMs = Infinity;
  const interceptor = new Interceptor();
  const alerter = new Alerter({
    channels: await loadChannels(),
    store: alertState,
    log,
    findUser,
    probePauseMs,
    isDelegated: () => inputs.alertsDelegated,
    onDecision(board, user) {
      if (user) logErrors('presence', () => publishPresence(board, user));
      return Math.min(interceptor.update(board.sessions, user), presenceInterval(board, inputs.isBoardOpen));
    },
  });

  const watcher = watchPresenceInputs((current) => {
    inputs = current;
    if (inputs.hasMoved) alerter.noteUserMoved();
    alerter.decide();
  });
  const stopWatchingVisits = watchForVisits(() => alerter.decide());

  return {
    update(board) {
      if (lastPromptMs(board) > promptedAtMs) alerter.noteUserMoved();
      promptedAtMs = lastPromptMs(board);
      alerter.update(board);
    },
    notify: (notice) => alerter.notify(notice),
    isBusy: () => inputs.isBoardOpen || alerter.isBusy,
    stop() {
      watcher.stop();
      stopWatchingVisits();
      interceptor.stop();
      return alerter.stop();
    },
  };
}
