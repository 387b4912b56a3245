import type {Notice} from './alert.ts';
import type {Board} from './board.ts';

/** What the sidecar offers to its services. */
export interface Sidecar {
  /** Passes a notice to the alert policy. It is stored before this returns, so a crash cannot lose it. */
  notify(notice: Notice): void;
}

/** One job of the sidecar. An error in one service is logged, and does not stop the others. */
export interface Service {
  /** Called with every new board, the first one included. Settings are in it, and may have changed. */
  update(board: Board): void;
  /** While true, the sidecar stays although no session is live. */
  isBusy?(): boolean;
  stop(): void | Promise<void>;
}

export type StartService = (sidecar: Sidecar) => Service;
