import type {Resumer} from '../agent.ts';
import {checkStoredFlags, type FlagRules} from '../shared/launch-flags.ts';
import {resolveConfigDir} from './config-dirs.ts';
import {info} from './info.ts';

/** `--auto` is left out because it skips approvals, and so is a server's address that holds a password. */
export const REPEATED_FLAGS: FlagRules = {
  '--standalone': {},
  '--server': {value: /^https?:\/\/[\w.:-]+\/?$/},
};

export const resumer: Resumer = {
  info,
  buildCommand({configDir, conversationId, cwd}, launchFlags) {
    if (!/^ses\w+$/.test(conversationId)) return undefined;
    const {flags, notes} = checkStoredFlags(launchFlags, REPEATED_FLAGS, cwd);
    const env: Record<string, string> =
      configDir === resolveConfigDir({}) ? {} : {[info.configDirVariable]: configDir};
    return {args: ['--session', conversationId, ...flags], env, notes};
  },
  // The titles are only in OpenCode's database.
  readTitles: (_configDir, conversationIds) => conversationIds.map(() => null),
};
