import {queryBus} from '../bus.ts';
import type {Desktop} from '../desktop.ts';
import {isWaylandDesktop, linuxDesktop} from '../linux.ts';

/** GNOME on Wayland, which lets only its own extensions see or raise windows. */
export const gnome: Desktop = {
  ...linuxDesktop(),
  name: 'GNOME on Wayland',
  isCurrent: (env) => isWaylandDesktop('GNOME', env),
  async idleMs() {
    const idleMs = await queryBus({
      interface: 'org.gnome.Mutter.IdleMonitor',
      path: '/org/gnome/Mutter/IdleMonitor/Core',
      member: 'GetIdletime',
    });
    return typeof idleMs === 'number' ? idleMs : null;
  },
};
