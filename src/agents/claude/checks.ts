import {plural} from '../../core/text.ts';
import {directReader} from '../../store/reader.ts';
import {readText} from '../../system/files.ts';
import {livenessOf} from '../../system/process.ts';
import type {Check} from '../agent.ts';
import {sessionFiles} from './facts.ts';
import {settingsFileOf} from './homes.ts';
import {listStatusFiles, processOf, readStatusFile, statusOf} from './status-file.ts';

/** Whether Claude Code runs hooks at all, and whether its undocumented status files still read as we expect. */
export function checkHome(home: string): Check[] {
  return [...checkHooksAllowed(settingsFileOf(home)), checkStatusFiles(home)];
}

function checkHooksAllowed(file: string): Check[] {
  if (!/"disableAllHooks"\s*:\s*true/.test(readText(file) ?? '')) return [];
  const text = `${file} sets "disableAllHooks", so no hook runs.`;
  return [{name: 'Claude Code hooks', level: 'fault', text, repair: 'Remove that key.'}];
}

function checkStatusFiles(home: string): Check {
  const name = 'Claude Code status files';
  const reported = [...sessionFiles.readAll().values()].flatMap(({origin, end}) =>
    origin?.home === home && !end && livenessOf(origin.process) === 'alive' ? origin.process.pid : [],
  );
  const files = [...new Set([...listStatusFiles(home, directReader), ...reported])]
    .map((pid) => readStatusFile(home, pid, directReader))
    .filter((file) => !file || livenessOf(processOf(file)) !== 'dead');
  const unread = files.filter((file) => !statusOf(file));
  if (unread.length === 0)
    return {name, level: 'ok', text: `${plural(files.length, 'live session')} in ${home}`};
  return {
    name,
    level: 'warning',
    text: `${plural(unread.length, 'session')} in ${home} with a missing or unknown status. Hooks and transcript carry on alone, so Esc and answers in the terminal may show late.`,
    repair: 'Update bellboard and Claude Code.',
  };
}
