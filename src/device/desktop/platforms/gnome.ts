import {numberIn} from '../../ask.ts';
import {callBus} from '../bus.ts';
import type {Desktop} from '../desktop.ts';
import {isWaylandDesktop, linuxDesktop} from '../linux.ts';

/** GNOME on Wayland, which lets only its own extensions see or raise windows. */
export const gnome: Desktop = {
  ...linuxDesktop(),
  name: 'GNOME on Wayland',
  isCurrent: () => isWaylandDesktop('GNOME'),
  async idleMs(ask) {
    const answer = await callBus(ask, 'org.gnome.Mutter.IdleMonitor', 'GetIdletime', {child: '/Core'});
    return numberIn(answer, /uint64 (\d+)/);
  },
};
