import type {Settings} from '../core/settings.ts';
import {answers} from '../approvals/answers.ts';
import {watchWith} from '../store/live-reader.ts';
import {muteFlags, seenFlags} from '../store/user-flags.ts';
import {hostSnapshots} from './snapshots.ts';
import type {Reader} from '../store/reader.ts';
import type {StartService} from '../core/service.ts';
import {Link} from './client/connection.ts';

/** Holds one link for each host in the settings. */
export const startHosts: StartService = () => {
  /** By all that a link was made from, so that a change of any of it makes a new one. */
  const links = new Map<string, Link>();
  let settings: Settings | undefined;
  let watch: {stop(): void} | undefined;

  function deliver(reader: Reader): void {
    for (const records of [answers, muteFlags, seenFlags]) records.keys(reader);
    for (const link of links.values()) link.deliver();
  }

  function follow(next: Settings): void {
    const isStrict = next.privacy === 'strict';
    const hosts = Object.entries(next.hosts).map(([name, {command}]) => ({name, command}));
    const wanted = new Map(hosts.map((host) => [JSON.stringify([host, isStrict]), host]));
    for (const [key, link] of links) {
      if (wanted.has(key)) continue;
      link.stop();
      links.delete(key);
    }
    for (const [key, host] of wanted) if (!links.has(key)) links.set(key, new Link(host, isStrict));

    watch?.stop();
    watch = links.size > 0 ? watchWith(deliver) : undefined;
    for (const name of hostSnapshots.keys()) if (!Object.hasOwn(next.hosts, name)) hostSnapshots.remove(name);
  }

  return {
    update(board) {
      if (board.settings === settings) return;
      settings = board.settings;
      follow(settings);
    },
    isBusy: () => links.size > 0,
    stop() {
      watch?.stop();
      for (const link of links.values()) link.stop();
    },
  };
};
