import type {Session} from './session.ts';

/** `need`: a session cannot go on without a person. `done`: a turn finished. `notice`: worth knowing. */
export type Level = 'need' | 'done' | 'notice';

/** The channels that the policy's table can name. */
export const CHANNEL_NAMES = ['banner', 'sound', 'phone', 'command'] as const;

export type ChannelName = (typeof CHANNEL_NAMES)[number];

/** What a channel is asked to deliver. Title and body are clean lines, and still untrusted text. */
export interface Alert {
  /** Safe as a file name. Sending the same key again replaces the alert; withdrawing it removes it. */
  key: string;
  level: Level;
  /** Which session, and the kind of need, such as "billing-api needs permission". No conversation text. */
  title: string;
  /** The command, the question, the error or the last message. */
  body: string;
  /** 0 the first time, then counting up with each reminder. */
  reminder: number;
  /** Null for what concerns no single session. */
  session: Session | null;
}

/** A one-off alert from a service, such as a context that is nearly full. Each key is alerted once. */
export type Notice = Pick<Alert, 'key' | 'title' | 'body' | 'session'>;
