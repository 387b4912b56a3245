import fs from 'node:fs';
import {plural} from '../../../core/text.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {statePath} from '../../../store/paths.ts';
import {directReader} from '../../../store/reader.ts';
import {livenessOf} from '../../../system/process/index.ts';
import type {Check} from '../../../core/check.ts';
import {toHooksOffChecks} from '../../shared/hooks-off.ts';
import {toSessionId, sessionFiles, isUnattended} from '../state/hook-events.ts';
import {userSettingsFile} from '../config-dirs.ts';
import {findHooksOff} from './hooks-off.ts';
import {
  listStatusFiles,
  toProcessRef,
  readStatusFile,
  type StatusFile,
  toStatus,
} from '../state/status-file.ts';

const HOOKS = 'Claude Code hooks';
/** A session's first hook has long reported by then, even on a busy machine. */
const FIRST_REPORT_MS = 30 * SECOND_MS;

/** Whether Claude Code runs hooks here and in every live session, and whether its status files still read as we expect. */
export function checkConfigDir(configDir: string): Check[] {
  const live = listStatusFiles(configDir, directReader)
    .flatMap((pid) => readStatusFile(configDir, pid, directReader) ?? [])
    .filter((file) => livenessOf(toProcessRef(file)) === 'alive');
  const hooksOffIn = (cwd: string) => findHooksOff(configDir, cwd, directReader);
  return [
    ...toHooksOffChecks(HOOKS, [process.cwd(), ...live.map(({cwd}) => cwd)].map(hooksOffIn)),
    ...live.filter((file) => !hooksOffIn(file.cwd) && isSilent(file, configDir)).map(describeSilent),
    checkStatusFiles(configDir),
  ];
}

/** Flags, variables and a policy from the organisation's server can switch hooks off too. Only the missing reports show that. */
function isSilent(file: StatusFile, configDir: string): boolean {
  const {startedAt = 0, spare, entrypoint} = file;
  if (spare === true || isUnattended(entrypoint, file) || Date.now() - startedAt < FIRST_REPORT_MS)
    return false;
  // A session that is older than the hooks, or than the state folder, has had no chance to report its start.
  const hookedAtMs = fs.statSync(userSettingsFile(configDir), {throwIfNoEntry: false})?.mtimeMs ?? Infinity;
  const stateMadeAtMs = fs.statSync(statePath(), {throwIfNoEntry: false})?.birthtimeMs ?? Infinity;
  return (
    startedAt > Math.max(hookedAtMs, stateMadeAtMs) && !sessionFiles.read(toSessionId(toProcessRef(file)))
  );
}

function describeSilent({pid, cwd}: StatusFile): Check {
  return {
    name: HOOKS,
    level: 'fault',
    text: `No hook has reported from the session with process id ${pid}, so its alerts can be missed.`,
    repair: `Restart the session in ${cwd} without --bare, --safe-mode or --settings. Its /hooks command lists the hooks that it runs.`,
  };
}

function checkStatusFiles(configDir: string): Check {
  const name = 'Claude Code status files';
  const reported = [...sessionFiles.readAll().values()].flatMap(({origin, end}) =>
    origin?.home === configDir && !end && livenessOf(origin.process) === 'alive' ? origin.process.pid : [],
  );
  const files = [...new Set([...listStatusFiles(configDir, directReader), ...reported])]
    .map((pid) => readStatusFile(configDir, pid, directReader))
    .filter((file) => !file || livenessOf(toProcessRef(file)) !== 'dead');
  const unread = files.filter((file) => !toStatus(file));
  if (unread.length === 0)
    return {name, level: 'ok', text: `${plural(files.length, 'live session')} in ${configDir}`};
  return {
    name,
    level: 'warning',
    text: `${plural(unread.length, 'session')} in ${configDir} with a missing or unknown status. Only hooks and the transcript are used, so Esc and answers in the terminal may show late.`,
    repair: 'Update bellboard and Claude Code.',
  };
}
