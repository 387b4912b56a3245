import type {UnnumberedSession} from '../../core/session.ts';
import {digest} from '../../core/text.ts';
import {remoteAttachCommand, type RemoteHost} from './command.ts';
import {fromSharedRequest, type SharedSession} from './shared-session.ts';

/** What every id from that host starts with here, and no other id does. */
export function idPrefix(hostName: string): string {
  return `host-${digest(hostName)}-`;
}

/** What a host's session or request is called here. The host chooses no part that could match another's. */
export function localId(hostName: string, remoteId: string): string {
  return idPrefix(hostName) + digest(remoteId);
}

/** A host's session as a row of this machine. `offsetMs` is our clock less the host's. */
export function localize(host: RemoteHost, shared: SharedSession, offsetMs: number): UnnumberedSession {
  const {mute: _mute, terminal, ...session} = shared;
  const command = terminal === null ? null : remoteAttachCommand(host, session.id);
  return {
    ...session,
    id: localId(host.name, session.id),
    episode: digest(session.episode),
    host: host.name,
    unreachable: false,
    // The link keeps a mark here for each of the host's mutes, so that unmuting here can remove it.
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
    pid: null,
    configDir: `@${host.name}`,
    conversationId: null,
    location: command && {env: {}, pid: null, name: terminal, attach: {command, env: {}}},
    locationChoices: [],
  };
}

/** The row of a session whose host cannot be heard: it keeps its name, and claims nothing about its state. */
export function asUnreachable(session: UnnumberedSession, sinceMs: number): UnnumberedSession {
  return {
    ...session,
    unreachable: true,
    state: 'unknown',
    process: 'running',
    sinceMs,
    evidence: `no link to ${session.host}`,
    detail: '',
    tool: null,
    waitingFor: null,
    limited: false,
    continuesAtMs: null,
    turn: null,
    requests: [],
    unseen: false,
  };
}
