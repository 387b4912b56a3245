import {watchWith} from '../../../store/live-reader.ts';
import type {AgentConnection} from '../../agent.ts';
import {watchApprovedCommands} from '../requests/approved.ts';
import {findDaemon, isInUse} from './find.ts';
import {follow, forgetFaults} from './follow.ts';
import {listConfigDirs} from '../config-dirs.ts';
import {logErrors} from '../../../store/log.ts';
import {type Chore, lookWith} from './tasks.ts';

/** Follows the daemon of every Codex home for as long as it runs. */
export function startConnection(): AgentConnection {
  logErrors('Codex link', forgetFaults);
  const followed = new Map<string, Chore>();
  const approved = process.platform === 'win32' ? undefined : watchApprovedCommands();
  const watch = watchWith((reader) => {
    const look = lookWith(reader);
    const daemons = listConfigDirs(reader).flatMap((home) => findDaemon(home, look) ?? []);
    // Two spellings of one home share a daemon.
    const running = new Map(daemons.map((daemon) => [`${daemon.process.pid} ${daemon.socket}`, daemon]));
    for (const [key, link] of followed) {
      if (running.has(key)) continue;
      followed.delete(key);
      link.stop();
    }
    for (const [key, daemon] of running) {
      if (!followed.has(key) && isInUse(daemon, look)) followed.set(key, follow(daemon));
    }
    for (const chore of [approved, ...followed.values()]) chore?.update(look);
  });
  return {
    stop() {
      for (const part of [watch, approved, ...followed.values()]) part?.stop();
    },
  };
}
