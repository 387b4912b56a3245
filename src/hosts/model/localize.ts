import type {UnnumberedSession} from '../../core/session.ts';
import {digest} from '../../core/text.ts';
import {remoteAttachCommand, type RemoteHost} from './command.ts';
import {fromSharedRequest, type SharedSession} from './shared-session.ts';

/** The prefix of every local id for this host. No other id starts with it. */
export function idPrefix(hostName: string): string {
  return `host-${digest(hostName)}-`;
}

/** The local id of a host's session or request. Both parts are digests, so a host cannot forge another host's id. */
export function localId(hostName: string, remoteId: string): string {
  return idPrefix(hostName) + digest(remoteId);
}

export function localConversationId(hostName: string, {conversationId}: SharedSession): string | null {
  return conversationId ? localId(hostName, conversationId) : null;
}

/** A host's session as a row on this machine. `offsetMs` is this machine's clock minus the host's. */
export function localize(host: RemoteHost, shared: SharedSession, offsetMs: number): UnnumberedSession {
  const {mute: _mute, terminal, ...session} = shared;
  const command = terminal === null ? null : remoteAttachCommand(host, session.id);
  return {
    ...session,
    id: localId(host.name, session.id),
    episode: digest(session.episode),
    host: host.name,
    unreachable: false,
    // The connection copies each of the host's mutes to a local flag, so that unmuting here can remove it.
    muted: false,
    sinceMs: session.sinceMs + offsetMs,
    promptedAtMs: session.promptedAtMs === null ? null : session.promptedAtMs + offsetMs,
    continuesAtMs: session.continuesAtMs === null ? null : session.continuesAtMs + offsetMs,
    events: session.events.map((event) => ({...event, atMs: event.atMs + offsetMs})),
    requests: session.requests.map((request) => ({
      ...fromSharedRequest(request),
      id: localId(host.name, request.id),
      openedAtMs: request.openedAtMs + offsetMs,
    })),
    whyNoReply: session.whyNoReply && `On @${host.name}: ${session.whyNoReply}`,
    whyNoStop: session.whyNoStop && `On @${host.name}: ${session.whyNoStop}`,
    pid: null,
    configDir: `@${host.name}`,
    conversationId: localConversationId(host.name, shared),
    location: command && {env: {}, pid: null, name: terminal, attach: {command, env: {}}},
    locationChoices: [],
  };
}

/** The row of a session whose host is unreachable. It keeps its name, and its state is unknown. */
export function asUnreachable(session: UnnumberedSession, sinceMs: number): UnnumberedSession {
  return {
    ...session,
    unreachable: true,
    state: 'unknown',
    process: 'running',
    sinceMs,
    evidence: `no connection to ${session.host}`,
    detail: '',
    tool: null,
    waitingFor: null,
    limited: false,
    continuesAtMs: null,
    turn: null,
    requests: [],
    whyNoReply: `@${session.host} is unreachable.`,
    whyNoStop: `@${session.host} is unreachable.`,
    unseen: false,
  };
}
