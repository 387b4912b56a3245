import * as z from 'zod/mini';
import {isLocal, type UnnumberedSession} from '../core/session.ts';
import {findTmuxPane, type TerminalLocation} from '../core/terminal-location.ts';
import {cleanLine} from '../core/text.ts';
import {createCopier} from '../store/memo.ts';
import type {ReadContext} from '../store/reader.ts';
import {defineRecords} from '../store/records.ts';
import {processRefSchema} from '../system/process/index.ts';

/**
 * By a tmux server's socket: the window of each pane that holds a session, so that a board need not run tmux.
 * `place` is such as "work:2". A window can be named after a conversation, so `name` counts as conversation text.
 */
export const windowNames = defineRecords(
  'live/tmux',
  z.object({
    sidecar: processRefSchema,
    panes: z.array(z.object({id: z.string(), index: z.string(), place: z.string(), name: z.string()})),
  }),
);

const copyWith = createCopier();

/** Names each tmux pane after its window. Until the sidecar has looked a pane up, it goes by its id. */
export function addWindowNames(sessions: UnnumberedSession[], context: ReadContext): UnnumberedSession[] {
  const {reader, settings, statesOnly} = context;
  if (statesOnly) return sessions;
  const servers = windowNames.readAll(reader);
  if (servers.size === 0) return sessions;

  function rename(terminal: TerminalLocation, withPaneIndex: boolean): TerminalLocation {
    const wanted = findTmuxPane(terminal.env);
    const server = wanted && servers.get(wanted.socket);
    const pane = server?.panes.find(({id}) => id === wanted?.pane);
    if (!server || !pane || reader.liveness(server.sidecar) !== 'alive') return terminal;
    const place = withPaneIndex ? `${pane.place}.${pane.index}` : pane.place;
    return copyWith(terminal, {
      name: cleanLine(`tmux ${place} ${settings.privacy === 'strict' ? '' : pane.name}`, 80),
    });
  }

  return sessions.map((session) => {
    if (!isLocal(session)) return session;
    const {location: terminal, locationChoices: choices} = session;
    return copyWith(session, {
      location: terminal && rename(terminal, false),
      // Two terminals to pick from may share a window.
      locationChoices: choices.length > 0 ? choices.map((choice) => rename(choice, true)) : choices,
    });
  });
}
