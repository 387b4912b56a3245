import path from 'node:path';
import {definePluginInstaller} from '../shared/plugin/installer.ts';
import {PLUGIN_PATH, pluginAgent} from './config-dirs.ts';

/** A command line with one of these has no full terminal interface, or loads no plugins. */
const WITHOUT_PLUGINS =
  /^(?:run|serve|web|acp|api|mini|service|session|auth|providers|mcp|plugin|agent|models|stats|debug|db|export|import|pair|upgrade|update|uninstall|--mini|--pure)$/;

export const installer = definePluginInstaller({
  ...pluginAgent,
  emptyPlugin: "{id: 'bellboard', setup() {}, async tui() {}}",
  stepAfterSetup: 'Restart the terminals of OpenCode 1. Those of OpenCode 2 load the plugin by themselves.',
  loadsPlugin: (words) => !words.some((word) => WITHOUT_PLUGINS.test(word)),
  // Version 1 joins the lists of `tui.json` and `tui.jsonc`. A new `tui.json` would keep version 1 from moving older
  // settings there, and version 2 would copy it to a `cli.json`.
  listEntries: (configDir) => [
    {file: path.join(configDir, 'tui.jsonc'), key: 'plugin', value: PLUGIN_PATH},
    {file: path.join(configDir, 'tui.json'), key: 'plugin', value: PLUGIN_PATH, isOnlyRemoved: true},
    {file: path.join(configDir, 'cli.json'), key: 'plugins', value: PLUGIN_PATH, isOnlyRemoved: true},
  ],
});
