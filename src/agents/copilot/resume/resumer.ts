import fs from 'node:fs';
import {directReader} from '../../../store/reader.ts';
import type {Resumer} from '../../agent.ts';
import {checkStoredFlags, type FlagRules} from '../../shared/launch-flags.ts';
import {eventsFile, readWorkspace, toConfigDirEnv} from '../files.ts';
import {info} from '../info.ts';

const NAMES = {value: /./, isList: true} as const;

/** The launch flags that are repeated. None holds a prompt or skips an approval. Copilot restores the model itself. */
export const REPEATED_FLAGS: FlagRules = {
  '--add-dir': {isPath: true},
  '--available-tools': NAMES,
  '--deny-tool': NAMES,
  '--deny-url': NAMES,
  '--excluded-tools': NAMES,
  '--secret-env-vars': NAMES,
  '--disable-mcp-server': {value: /./},
  '--disable-builtin-mcps': {},
  '--disallow-temp-dir': {},
  '--screen-reader': {},
};

export const resumer: Resumer = {
  info,
  buildCommand({configDir, conversationId, cwd}, launchFlags) {
    if (!fs.existsSync(eventsFile(configDir, conversationId))) return undefined;
    const {flags, notes} = checkStoredFlags(launchFlags, REPEATED_FLAGS, cwd);
    return {args: ['--resume', conversationId, ...flags], env: toConfigDirEnv(configDir), notes};
  },
  readTitles: (configDir, ids) => ids.map((id) => readWorkspace(configDir, id, directReader)?.title ?? null),
};
