import fs from 'node:fs';
import type {HookEntry, Installer} from '../../agent.ts';
import {checkConfigDir} from './checks.ts';
import {listConfigDirs, userSettingsFile} from '../config-dirs.ts';
import {whyNoStatusLine} from './git-bash.ts';
import {info} from '../info.ts';
import {plugin} from './plugin.ts';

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

const asyncHook = (event: string, matcher?: string): HookEntry => ({event, matcher, options: {async: true}});

/** Without Git Bash, PowerShell is the only shell tool on Windows. */
const shellTools = () => (process.platform === 'win32' ? 'Bash|PowerShell' : 'Bash');

export const installer: Installer = {
  id: info.id,
  name: info.name,
  findConfigDirs: () => listConfigDirs().filter((configDir) => fs.existsSync(configDir)),
  takesHookArguments: true,
  hooksFile: userSettingsFile,
  statusLineFile: userSettingsFile,
  whyNoStatusLine,
  hooks: ({alerts: {events}}) => [
    ...OBSERVED_EVENTS.map((event) => asyncHook(event)),
    {event: 'PermissionRequest', options: {timeout: WAIT_SECONDS}},
    ...(events.failedCommand ? [asyncHook('PostToolUseFailure', shellTools())] : []),
    ...(events.riskyCommand ? [asyncHook('PreToolUse', shellTools())] : []),
  ],
  plugin,
  check: async (configDir) => checkConfigDir(configDir),
};
