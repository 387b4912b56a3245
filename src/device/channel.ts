import type {Alert} from '../core/alert.ts';

/** A way to reach the person. */
export interface Channel {
  /**
   * Resolves to the name of what delivered the alert, such as "dunst over D-Bus" or "tmux message", for the log.
   * Rejects, with the reason and the remedy, when nothing confirmed the delivery. The caller then tries again.
   */
  send(alert: Alert): Promise<string>;
  /**
   * Takes back the alert with this key, where that is possible, even if another process sent it. An unknown key does
   * nothing. Rejects when the alert may still be showing.
   */
  withdraw(key: string): Promise<void>;
}
