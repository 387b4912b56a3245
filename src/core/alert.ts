import type {AgentRequest} from './request.ts';
import type {Session} from './session.ts';

/** `need`: a session cannot go on without a person. `done`: a turn finished. `notice`: worth knowing. */
export type Level = 'need' | 'done' | 'notice';

/** Names that stand for several channels in the settings. */
export const CHANNEL_GROUPS = ['phone'] as const;

export type ChannelGroup = (typeof CHANNEL_GROUPS)[number];

/** What a channel can do under the current settings. The alert policy knows a channel only by these. */
export interface ChannelAbilities {
  /** It reaches a user who has left the computer, so an unanswered alert is escalated to it. */
  remote: boolean;
  /** It can replace and withdraw an alert that it has delivered. */
  canWithdraw: boolean;
  /** Its alerts carry buttons that answer a request. The buttons stop working when the sidecar exits. */
  canCarryButtons: boolean;
  /** Its alerts about a finished turn or an error carry buttons that send a reply. */
  canCarryReplies?: boolean;
  /** Its alerts show text from the conversation. */
  showsText: boolean;
  /** It is silent while the screen is locked, and plays once for alerts that come together. */
  playsSound?: boolean;
  /** A finished turn that was shorter than this is not sent to it. */
  minTurnMs?: number;
  group?: ChannelGroup;
  /** When this changes, as with a new address, the alerts of open needs are replaced. */
  revision?: string;
}

/** What the policy knows about one channel. A channel that is not enabled can still withdraw its alerts. */
export interface ChannelInfo extends ChannelAbilities {
  name: string;
  isEnabled: boolean;
}

/** What a channel is asked to deliver. Title and body are clean lines, and still untrusted text. */
export interface Alert {
  /** Safe as a file name. Sending the same key again replaces the alert; withdrawing it removes it. */
  key: string;
  /** A retry or a correction has the id of the alert that it replaces. An alert with a new id should ring. */
  id?: string;
  level: Level;
  /** Which session, and the kind of need, such as "billing-api needs permission". No conversation text. */
  title: string;
  /** The command, the question, the error or the last message. */
  body: string;
  /** 0 the first time, then counting up with each reminder. */
  reminder: number;
  /** Null for an alert that is about no single session. */
  session: Session | null;
  /** Which of the session's requests this channel should show. */
  request?: AgentRequest;
  /** It is about a finished turn or an error of one session, and that session can take a reply. */
  takesReply?: boolean;
}

/** What a waiting session asks for, in the words that follow its name in an alert's title. */
export function describePrompt(isQuestion: boolean, request: AgentRequest | undefined): string {
  if (request?.status === 'unconfirmed') return 'has not acted on your answer';
  if (isQuestion) return 'has a question';
  return request?.kind === 'plan' ? 'has a plan for you' : 'needs permission';
}

/** A one-off alert from a service, such as a nearly full context. It is stored, so it holds no conversation text. */
export type Notice = Pick<Alert, 'key' | 'title' | 'body' | 'session'>;

/** What the desktop and the terminals tell about the user. If they cannot tell, the user counts as not looking. */
export interface ProbeResult {
  /** Null when nothing could tell. */
  idleMs: number | null;
  locked: boolean;
  /** There is no desktop, and no terminal is attached to any session or board. */
  detached: boolean;
  /** The ids of the sessions whose own pane or tab has the focus. */
  watched: Set<string>;
  /** A board has the focus. */
  atBoard: boolean;
}
