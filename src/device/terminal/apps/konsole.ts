import {findBusAddress, openBus, queryBus} from '../../desktop/bus.ts';
import type {TerminalProcess} from '../process.ts';
import type {TerminalApp} from './app.ts';

/** A bus closes the connection of a client that names an invalid destination. */
const BUS_NAME = /^(?::\d+\.\d+|org\.kde\.konsole(?:-\d+)?)$/;

/** Konsole, through D-Bus, where a pane is called a session. It gets no tint, because 22.12 ignores the sequence. */
export const konsole: TerminalApp = {
  name: 'Konsole',
  file: /^konsole$/,
  matches: (env) => env.KONSOLE_DBUS_SESSION !== undefined,
  tabs: {
    raises: false,
    remedy: 'Konsole did not answer on D-Bus.',
    async isSelected(terminal) {
      const pane = await findKonsolePane(terminal);
      if (!pane) return null;
      if ((await queryBus({...pane.window, member: 'currentSession'})) !== pane.id) return false;
      // Each window has a current pane, and another window may be the one in front.
      return pane.isInOnlyWindow ? true : null;
    },
    async select(terminal) {
      const pane = await findKonsolePane(terminal);
      if (!pane) return false;
      // Reading `currentSession` back would prove nothing, because it changes only once the window has the focus.
      const call = {...pane.window, member: 'setCurrentSession', signature: 'i', body: [pane.id]};
      return openBus(findBusAddress())
        .then((bus) => bus.call(call))
        .then(
          () => true,
          () => false,
        );
    },
  },
};

/** Asks each window for its panes, because KONSOLE_DBUS_WINDOW is wrong once a tab was dragged to another window. */
async function findKonsolePane({env}: TerminalProcess) {
  const {KONSOLE_DBUS_SERVICE: destination = '', KONSOLE_DBUS_SESSION = ''} = env;
  const id = /^\/Sessions\/(\d+)$/.exec(KONSOLE_DBUS_SESSION)?.[1];
  if (!id || !BUS_NAME.test(destination)) return undefined;
  const introspect = {interface: 'org.freedesktop.DBus.Introspectable', member: 'Introspect'};
  const xml = await queryBus({destination, path: '/Windows', ...introspect});
  const windows = [...String(xml).matchAll(/<node name="(\d+)"/g)];
  for (const [, number] of windows) {
    const window = {destination, path: `/Windows/${number}`, interface: 'org.kde.konsole.Window'};
    const ids = await queryBus({...window, member: 'sessionList'});
    if (Array.isArray(ids) && ids.includes(id))
      return {id: Number(id), window, isInOnlyWindow: windows.length === 1};
  }
  return undefined;
}
