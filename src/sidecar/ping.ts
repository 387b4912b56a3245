import {watchWith} from '../store/live-reader.ts';
import {pings} from '../store/sidecar/ping.ts';
import {logErrors} from '../store/log.ts';
import type {StartService} from '../core/service.ts';

/** Answers the pings of `doctor`. */
export const startPings: StartService = () => {
  const watcher = watchWith((reader) => {
    for (const token of pings.keys(reader)) logErrors('ping', () => pings.remove(token));
  });
  return {update() {}, stop: () => watcher.stop()};
};
