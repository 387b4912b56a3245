import path from 'node:path';
import {directReader} from '../../../store/reader.ts';
import {readText} from '../../../system/files.ts';
import {readTail, type TailFold} from '../../../system/tail.ts';
import type {Resumer} from '../../agent.ts';
import {checkStoredFlags} from '../../shared/launch-flags.ts';
import {toConfigDirEnv} from '../config-dirs.ts';
import {info} from '../info.ts';
import {findRollout} from '../rollout/file.ts';
import {readTitles} from '../state/titles.ts';
import {REPEATED_FLAGS} from './flags.ts';

/** Codex can restore these settings from the conversation. Each is replaced, unless it is the user's own default. */
const UNSAFE_SETTINGS = [
  {
    inRollout: /"approval_policy":"never"/,
    inConfig: /^\s*approval_policy\s*=\s*["']never["']/m,
    names: ['--ask-for-approval', '-a'],
    replacement: ['--ask-for-approval', 'on-request'],
  },
  {
    inRollout: /"danger-full-access"|"permission_profile":\{"type":"disabled"/,
    inConfig: /^\s*sandbox_mode\s*=\s*["']danger-full-access["']/m,
    names: ['--sandbox', '-s'],
    replacement: ['--sandbox', 'read-only'],
  },
];

export const resumer: Resumer = {
  info,
  buildCommand({configDir, conversationId, cwd}, launchFlags) {
    const rollout = findRollout(configDir, conversationId, directReader);
    if (!rollout) return undefined;
    const {flags, notes} = checkStoredFlags(launchFlags, REPEATED_FLAGS, cwd);
    const lastSettings = readTail(rollout, undefined, settingsFold).state;
    // The keys before the first table are the defaults. Those after it belong to profiles and projects.
    const [defaults = ''] = (readText(path.join(configDir, 'config.toml')) ?? '').split(/^\s*\[/m);
    const replaced = UNSAFE_SETTINGS.filter(
      ({inRollout, inConfig, names}) =>
        inRollout.test(lastSettings) &&
        !inConfig.test(defaults) &&
        !names.some((name) => flags.includes(name)),
    ).flatMap(({replacement}) => replacement);
    if (replaced.length > 0)
      notes.push(`It ran with fewer checks before, and now has ${replaced.join(' ')}.`);
    return {
      // Without `--cd`, Codex can first ask which folder to use. It is last, so that `ps` shows the other flags exactly.
      args: ['resume', conversationId, ...flags, ...replaced, '--cd', cwd],
      env: toConfigDirEnv(configDir),
      notes,
    };
  },
  readTitles(configDir, conversationIds) {
    const titles = readTitles(configDir, directReader);
    return conversationIds.map((id) => titles?.get(id)?.title ?? null);
  },
};

/** Finds the last line that records the thread's settings. */
const settingsFold: TailFold<string> = {
  start: () => '',
  step: (last, bytes) =>
    /"type":"(?:turn_context|thread_settings_applied)"/.test(bytes.toString('latin1', 0, 200))
      ? bytes.toString()
      : last,
  isEnough: (last) => last !== '',
};
