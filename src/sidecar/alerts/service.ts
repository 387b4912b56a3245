import type {Whereabouts} from '../../core/alerts/whereabouts.ts';
import type {Board} from '../../core/board.ts';
import {SECOND_MS} from '../../core/time.ts';
import type {Channel} from '../../device/channel.ts';
import {deskChannels} from '../../device/channels.ts';
import {COMMAND_HEALTH} from '../../device/command.ts';
import {findUser} from '../../device/whereabouts.ts';
import {health} from '../../store/health.ts';
import {attempt} from '../faults.ts';
import type {Service, Sidecar} from '../service.ts';
import {Alerter} from './alerter.ts';
import {Holds} from './holds.ts';
import {lastPromptMs, presenceInterval, publishPresence} from './presence.ts';
import {Prober} from './prober.ts';
import {type Signals, watchSignals} from './signals.ts';

/** Timers stand still while the machine sleeps, so a far wake-up is approached in steps. */
const LONGEST_TIMER_MS = 15 * SECOND_MS;

/** Joins the board, the clock and the user's whereabouts, for the alerts and for all else that needs a probe. */
export function startAlerts(phoneChannel: () => Channel | undefined): Service & Sidecar {
  // Nothing is decided before the first board.
  let board: Board;
  let signals: Signals;
  let timer: NodeJS.Timeout | undefined;
  let phase: 'starting' | 'running' | 'stopped' = 'starting';
  const desk = deskChannels(() => board);
  const alerter = new Alerter((name) => (name === 'phone' ? phoneChannel() : desk(name)));
  const holds = new Holds();
  const prober = new Prober(async () => {
    const where = await findUser(board);
    attempt('presence', () => publishPresence(board, where));
    attempt('alerts', () => think(where));
  });

  function think(where?: Whereabouts): void {
    if (phase !== 'running') return;
    const holdsInterval = holds.update(board.sessions, where);
    const {wakeAtMs, probeAfterMs} = alerter.decide(board, signals.claimed, where);
    prober.want(Math.min(probeAfterMs, holdsInterval, presenceInterval(board, signals.isBoardOpen)));
    clearTimeout(timer);
    if (wakeAtMs < Infinity)
      timer = setTimeout(think, Math.min(Math.max(0, wakeAtMs - Date.now()), LONGEST_TIMER_MS));
  }

  const watcher = watchSignals((current) => {
    signals = current;
    if (signals.hasMoved) prober.outdate();
    think();
  });

  return {
    update(current) {
      const {command} = current.settings.alerts;
      const isCommandNew = phase === 'starting' ? !command : command !== board.settings.alerts.command;
      if (phase === 'running' && lastPromptMs(current) > lastPromptMs(board)) prober.outdate();
      board = current;
      phase = 'running';
      think();
      // How an earlier command fared says nothing of this one.
      if (isCommandNew) health.remove(COMMAND_HEALTH);
    },
    notify(notice) {
      if (alerter.accept(notice)) think();
    },
    isBusy: () => signals.isBoardOpen,
    stop() {
      phase = 'stopped';
      watcher.stop();
      clearTimeout(timer);
      prober.want(Infinity);
      holds.stop();
      return alerter.finish();
    },
  };
}
