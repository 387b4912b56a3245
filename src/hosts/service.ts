import type {Settings} from '../core/settings.ts';
import {answers} from '../approvals/answers.ts';
import {inbox} from '../approvals/replies.ts';
import {whyRepliesAreOff} from '../approvals/settings.ts';
import {readSettings} from '../settings/read.ts';
import {watchWith} from '../store/live-reader.ts';
import {muteFlags, seenFlags} from '../store/user-flags.ts';
import {hostSnapshots} from './snapshots.ts';
import type {Reader} from '../store/reader.ts';
import type {StartService} from '../core/service.ts';
import {HostConnection} from './client/connection.ts';

/** Keeps one connection for each host in the settings. */
export const startHosts: StartService = () => {
  /** The key holds every setting that a connection depends on, so that changing any of them reconnects. */
  const connections = new Map<string, HostConnection>();
  let settings: Settings | undefined;
  let watch: {stop(): void} | undefined;

  function deliver(reader: Reader): void {
    for (const records of [answers, inbox, muteFlags, seenFlags]) records.keys(reader);
    const whyOff = whyRepliesAreOff(readSettings(reader).settings);
    for (const connection of connections.values()) {
      connection.deliver();
      connection.deliverReplies(whyOff);
    }
  }

  function follow(next: Settings): void {
    const isStrict = next.privacy === 'strict';
    const hosts = Object.entries(next.hosts).map(([name, {command}]) => ({name, command}));
    const wanted = new Map(hosts.map((host) => [JSON.stringify([host, isStrict]), host]));
    for (const [key, connection] of connections) {
      if (wanted.has(key)) continue;
      connection.stop();
      connections.delete(key);
    }
    for (const [key, host] of wanted)
      if (!connections.has(key)) connections.set(key, new HostConnection(host, isStrict));

    watch?.stop();
    watch = connections.size > 0 ? watchWith(deliver) : undefined;
    for (const name of hostSnapshots.keys()) if (!Object.hasOwn(next.hosts, name)) hostSnapshots.remove(name);
  }

  return {
    update(board) {
      if (board.settings === settings) return;
      settings = board.settings;
      follow(settings);
    },
    isBusy: () => connections.size > 0,
    stop() {
      watch?.stop();
      for (const connection of connections.values()) connection.stop();
    },
  };
};
