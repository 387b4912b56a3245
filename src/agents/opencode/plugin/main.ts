// The plugin for OpenCode's terminal. Version 1 calls `tui`, and version 2 calls `setup`.
import {guard, logPluginFault} from '../../shared/plugin/guard.ts';
import type {Client} from './client.ts';
import {reportTerminal} from './terminal.ts';
import {createV1Client, type V1Api} from './v1-client.ts';
import {createV2Client, type V2Context} from './v2-client.ts';

/** Gives the function that OpenCode calls when it exits or unloads the plugin. */
function start(createClient: () => Client): () => void {
  try {
    const stop = guard(reportTerminal(createClient()));
    const onSignal = () => stop('abrupt');
    // OpenCode cleans up alike after an exit and when its terminal closes. A listener for a signal that OpenCode does
    // not handle would keep the signal from ending it.
    const signals = (['SIGHUP', 'SIGTERM'] as const).filter((signal) => process.listenerCount(signal) > 0);
    for (const signal of signals) process.prependOnceListener(signal, onSignal);
    return () => {
      for (const signal of signals) process.off(signal, onSignal);
      stop('exit');
    };
  } catch (error) {
    logPluginFault(error);
    return () => {};
  }
}

export default {
  id: 'bellboard',
  tui: async (api: V1Api) => api.lifecycle.onDispose(start(() => createV1Client(api))),
  setup: (context: V2Context) => start(() => createV2Client(context)),
};
