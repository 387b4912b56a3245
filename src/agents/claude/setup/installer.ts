import fs from 'node:fs';
import type {HookEntry, Installer} from '../../agent.ts';
import {checkHome} from './checks.ts';
import {listConfigDirs, settingsFileOf} from '../config-dirs.ts';
import {info} from '../info.ts';

// Only documented names: an unknown one blocks Claude Code's start with a dialog.
const OBSERVED_EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'Stop',
  'StopFailure',
  'PreCompact',
  'PostCompact',
  'Notification',
  'SessionEnd',
];

// As long as a dialog may stay, yet short of the 24.8 days at which a JavaScript timer overflows and fires at once.
const WAIT_SECONDS = 20 * 24 * 3600;

const observe = (event: string, matcher?: string): HookEntry => ({event, matcher, options: {async: true}});

export const installer: Installer = {
  id: info.id,
  name: info.name,
  findConfigDirs: () => listConfigDirs().filter((home) => fs.existsSync(home)),
  usesBashOnWindows: true,
  hooksFile: settingsFileOf,
  statusLineFile: settingsFileOf,
  hooks: ({alerts: {events}}) => [
    ...OBSERVED_EVENTS.map((event) => observe(event)),
    {event: 'PermissionRequest', options: {timeout: WAIT_SECONDS}},
    ...(events.failedCommand ? [observe('PostToolUseFailure', 'Bash')] : []),
    ...(events.riskyCommand ? [observe('PreToolUse', 'Bash')] : []),
  ],
  check: async (home) => checkHome(home),
};
