import fs from 'node:fs';
import type {HookEntry, Installer} from '../../agent.ts';
import {listConfigDirs, hooksFilePath} from '../config-dirs.ts';
import {TRUST_STEP} from './trust.ts';
import {info} from '../info.ts';
import {check} from './checks.ts';

const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PermissionRequest',
  'Stop',
  'Interrupt',
  'PreCompact',
  'PostCompact',
  'SessionEnd',
];

// Codex trusts a hook by its command, options and position, so a change here makes every user review it again.
// The hooks are synchronous because `codex exec` loses asynchronous ones, and 3 s is the most that all events allow.
const entry = (event: string, matcher?: string): HookEntry => ({event, matcher, options: {timeout: 3}});

export const installer: Installer = {
  id: info.id,
  name: info.name,
  findConfigDirs: () => listConfigDirs().filter((configDir) => fs.existsSync(configDir)),
  hooksFile: hooksFilePath,
  hooks: ({alerts: {events}}) => [
    ...EVENTS.map((event) => entry(event)),
    entry('PreToolUse', 'apply_patch|request_user_input|request_user_input_async'),
    ...(events.riskyCommand ? [entry('PreToolUse', 'Bash')] : []),
  ],
  stepAfterSetup: `Codex skips new hooks: ${TRUST_STEP}`,
  warningWhenHooksMove:
    'Codex trusts hooks by their position, and your other hooks moved up: type /hooks in Codex to trust them again.',
  check,
};
