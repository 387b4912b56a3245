import type {Board} from '../../core/board.ts';
import type {StartService} from '../../core/service.ts';
import {health, reportHealth} from '../../store/health.ts';
import {logErrors} from '../../store/log.ts';
import {processRef} from '../../system/process/index.ts';
import {connectBeacon} from './connection.ts';
import {snapshotLine} from './snapshot.ts';
import {beaconReports, type BeaconStatus} from './status.ts';

/** Keeps the USB beacon drawn while the settings ask for it. */
export const startBeacon: StartService = () => {
  let board: Board;
  let running:
    | {port: string; connection: ReturnType<typeof connectBeacon>; status?: BeaconStatus}
    | undefined;

  /** Runs for every board, so that a deleted state folder is filled again. */
  function publish(): void {
    if (!running?.status) return;
    const {port, status} = running;
    beaconReports.writeIfChanged({sidecar: processRef(), port, status});
    reportHealth('beacon', status.link === 'connected', status.text);
  }

  function onStatus(status: BeaconStatus): void {
    if (!running || running.status?.text === status.text) return;
    running.status = status;
    logErrors('beacon', publish);
  }

  function stop(): void {
    running?.connection.stop();
    running = undefined;
    beaconReports.remove();
    health.remove('beacon');
  }

  return {
    update(next) {
      board = next;
      const {enabled, port} = board.settings.beacon;
      if (!enabled || (running && running.port !== port)) stop();
      if (!enabled) return;
      const snapshot = () => snapshotLine(board, Date.now());
      running ??= {port, connection: connectBeacon({chosenPort: port, snapshot, onStatus})};
      running.connection.draw();
      publish();
    },
    // With no sidecar, the screen would say "no host" where it should say "no sessions".
    isBusy: () => running !== undefined,
    stop,
  };
};
