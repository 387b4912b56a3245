// What each channel should show for a condition, and whether what it shows now is out of date.
import type {Alert, ChannelInfo} from '../../core/alert.ts';
import type {AgentRequest} from '../../core/request.ts';
import {digest} from '../../core/text.ts';
import type {AlertCondition} from './conditions.ts';
import type {AlertDelivery, AlertEntry} from './state.ts';

type Content = Pick<AlertDelivery, 'hasText' | 'hasButtons' | 'requestId' | 'content' | 'revision'>;

export function toAlert(condition: AlertCondition, reminder: number): Alert {
  const {key, level, title, body, session, takesReply} = condition;
  return {key, level, title, body, reminder, session, ...(takesReply && {takesReply})};
}

/** The request that a channel should show. Requests that a button can answer come first. */
export function pickRequest(
  {requests}: AlertCondition,
  entry: AlertEntry,
  channel: ChannelInfo,
): AgentRequest | undefined {
  const waiting = requests.filter(({id}) => !entry.answeredIds.includes(id));
  const answerable = waiting.filter(({status}) => channel.canCarryButtons && status === 'open');
  const queue = answerable.length > 0 ? answerable : waiting;
  return queue.find(({id}) => id === entry.deliveries[channel.name]?.requestId) ?? queue[0];
}

/** What a delivery would record if the alert were sent to that channel now. */
export function describeContent(condition: AlertCondition, entry: AlertEntry, channel: ChannelInfo): Content {
  const request = pickRequest(condition, entry, channel);
  const hasReplies = !!channel.canCarryReplies && !!condition.takesReply;
  const hasButtons = hasReplies || (channel.canCarryButtons && request?.status === 'open');
  // Reply buttons work for one episode, and the alert of a usage limit can outlast that.
  const episode = hasReplies ? condition.session?.episode : '';
  // A remote channel shows one request at a time. The others sum up all of them in the body.
  const content = channel.remote ? (request?.kind ?? '') : `${condition.what} ${condition.body}`;
  const showsRequest = channel.remote && channel.showsText && request !== undefined;
  return {
    hasText: channel.showsText,
    hasButtons,
    requestId: request?.id ?? null,
    content: digest(content),
    revision: digest(`${channel.revision} ${hasButtons} ${showsRequest}${episode}`),
  };
}

/** Whether the session now asks for something other than what this delivery says. */
export function hasRequestChanged(delivery: AlertDelivery, wanted: Content, channel: ChannelInfo): boolean {
  const isOtherRequest =
    delivery.requestId !== null && wanted.requestId !== null && delivery.requestId !== wanted.requestId;
  if (!delivery.isShowing) return isOtherRequest;
  const isOtherContent = delivery.content !== wanted.content;
  if (!channel.remote) return isOtherContent;
  return isOtherRequest && (isOtherContent || channel.showsText || channel.canCarryButtons);
}
