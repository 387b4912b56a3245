import type {Alert} from '../core/alert.ts';

/** A way to reach the person. */
export interface Channel {
  /** Rejects, with the reason and the remedy, when the alert was not delivered. */
  send(alert: Alert): Promise<void>;
  /** Takes back the alert with this key, where that is possible. An unknown key does nothing. */
  withdraw(key: string): Promise<void>;
}
