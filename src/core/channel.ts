import type {Alert, ChannelAbilities} from './alert.ts';
import type {Board} from './board.ts';
import type {Settings} from './settings.ts';

/** Delivers alerts to the user, for example as banners or as pushes. */
export interface Channel {
  /**
   * Resolves to the name of what delivered the alert, such as "dunst over D-Bus" or "tmux message", for the log.
   * Rejects, with the reason and the remedy, when nothing confirmed the delivery. The caller then tries again.
   */
  send(alert: Alert): Promise<string>;
  /**
   * Withdraws the alert with this key, where that is possible, even if another process sent it. An unknown key does
   * nothing. Rejects when the alert may still be showing.
   */
  withdraw(key: string): Promise<void>;
  /** The sidecar calls this with every new board, also while the channel is switched off. */
  update?(board: Board): void;
  /** Ends the channel's connections and timers, and leaves its alerts where they are. */
  stop?(): void;
}

export interface ChannelContext {
  getBoard: () => Board;
  /** Reports that a button of the alert with this key was pressed. `answeredId` is the request that has an answer now. */
  onButtonPress: (key: string, answeredId: string | null) => void;
}

/** A channel's entry in the registry. The policy decides when to send, to try again and to withdraw. */
export interface ChannelDefinition {
  isEnabled(settings: Settings): boolean;
  abilities(settings: Settings): ChannelAbilities;
  open(context: ChannelContext): Channel;
}
