import {watchWith} from '../../../store/live-reader.ts';
import type {AgentConnection} from '../../agent.ts';
import {watchApprovedCommands} from '../requests/approved.ts';
import {findDaemon, isInUse} from './find.ts';
import {followDaemon, clearDaemonFaults} from './follow.ts';
import {listConfigDirs} from '../config-dirs.ts';
import {logErrors} from '../../../store/log.ts';
import {type SidecarTask, createReadContext} from './tasks.ts';

/** Follows the daemon of every Codex config folder while that daemon runs. */
export function startConnection(): AgentConnection {
  logErrors('Codex connection', clearDaemonFaults);
  const followed = new Map<string, SidecarTask>();
  const approved = process.platform === 'win32' ? undefined : watchApprovedCommands();
  const watch = watchWith((reader) => {
    const context = createReadContext(reader);
    const daemons = listConfigDirs(reader).flatMap((configDir) => findDaemon(configDir, context) ?? []);
    // Two paths to the same config folder share one daemon.
    const running = new Map(daemons.map((daemon) => [`${daemon.process.pid} ${daemon.socket}`, daemon]));
    for (const [key, task] of followed) {
      if (running.has(key)) continue;
      followed.delete(key);
      task.stop();
    }
    for (const [key, daemon] of running) {
      if (!followed.has(key) && isInUse(daemon, context)) followed.set(key, followDaemon(daemon));
    }
    for (const task of [approved, ...followed.values()]) task?.update(context);
  });
  return {
    stop() {
      for (const part of [watch, approved, ...followed.values()]) part?.stop();
    },
  };
}
