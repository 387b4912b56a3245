// What each channel should show for a cause, and whether what it shows now is out of date.
import type {Alert, ChannelInfo} from '../../core/alert.ts';
import type {AgentRequest} from '../../core/request.ts';
import {digest} from '../../core/text.ts';
import type {Cause} from './conditions.ts';
import type {Delivery, Entry} from './state.ts';

type Content = Pick<Delivery, 'hasText' | 'hasButtons' | 'requestId' | 'content' | 'revision'>;

/** The alert for a cause. */
export function alertOf({key, level, title, body, session}: Cause, reminder: number): Alert {
  return {key, level, title, body, reminder, session};
}

/** The request that a channel should show. One that only the terminal can answer must not hide one that a button can. */
export function pickRequest({requests}: Cause, entry: Entry, channel: ChannelInfo): AgentRequest | undefined {
  const waiting = requests.filter(({id}) => !entry.answeredIds.includes(id));
  const answerable = waiting.filter(({status}) => channel.canCarryButtons && status === 'open');
  const queue = answerable.length > 0 ? answerable : waiting;
  return queue.find(({id}) => id === entry.deliveries[channel.name]?.requestId) ?? queue[0];
}

/** What a delivery would record if the alert were sent to that channel now. */
export function describeContent(cause: Cause, entry: Entry, channel: ChannelInfo): Content {
  const request = pickRequest(cause, entry, channel);
  const hasButtons = channel.canCarryButtons && request?.status === 'open';
  // A remote channel shows one request at a time. The others sum up all of them in the body.
  const content = channel.remote ? (request?.kind ?? '') : `${cause.what} ${cause.body}`;
  const showsRequest = channel.remote && channel.showsText && request !== undefined;
  return {
    hasText: channel.showsText,
    hasButtons,
    requestId: request?.id ?? null,
    content: digest(content),
    revision: digest(`${channel.revision} ${hasButtons} ${showsRequest}`),
  };
}

/** Whether the session now asks for something other than what this delivery says. */
export function hasRequestChanged(delivery: Delivery, wanted: Content, channel: ChannelInfo): boolean {
  const isOtherRequest =
    delivery.requestId !== null && wanted.requestId !== null && delivery.requestId !== wanted.requestId;
  if (!delivery.isShowing) return isOtherRequest;
  const isOtherContent = delivery.content !== wanted.content;
  if (!channel.remote) return isOtherContent;
  return isOtherRequest && (isOtherContent || channel.showsText || channel.canCarryButtons);
}
