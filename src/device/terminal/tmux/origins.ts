import * as z from 'zod/mini';
import {bestEffort} from '../../../core/errors.ts';
import {digest} from '../../../core/text.ts';
import {defineRecords} from '../../../store/records.ts';
import type {Run} from '../../../system/run.ts';
import {listPanes, type TmuxClient, type TmuxPane} from './tmux.ts';

/** By the digest of a client's tty: the pane that it showed before its last jump. */
const origins = defineRecords(
  'marks/origin',
  z.object({socket: z.string(), serverPid: z.number(), session: z.string(), id: z.string()}),
);

/** Call before a jump takes the client to `target`, or to a new window. */
export async function rememberOrigin(client: TmuxClient, cachedRun: Run, target?: TmuxPane): Promise<void> {
  const panes = (await listPanes(client.socket, cachedRun)).filter(
    ({session, window, isSidebar}) => session === client.session && window === client.window && !isSidebar,
  );
  // The sidebar comes along, so a jump from the sidebar starts at the pane that was active before.
  const origin =
    panes.find(({id}) => id === client.pane) ?? panes.find(({wasActive}) => wasActive) ?? panes[0];
  if (!origin || (origin.id === target?.id && origin.socket === target.socket)) return;
  const {socket, serverPid, session, id} = origin;
  bestEffort(() => origins.write(digest(client.tty), {socket, serverPid, session, id}));
}

/** The pane that the client showed before its last jump, if that pane is still open. */
export async function findOrigin(client: TmuxClient, cachedRun: Run): Promise<TmuxPane | undefined> {
  const origin = origins.read(digest(client.tty));
  if (!origin) return undefined;
  // A restarted server gives out the same pane ids again.
  const entries = (await listPanes(origin.socket, cachedRun)).filter(
    ({id, serverPid}) => id === origin.id && serverPid === origin.serverPid,
  );
  return entries.find(({session}) => session === origin.session) ?? entries[0];
}
