import {probeDeliverer} from '../../../approvals/probe.ts';
import type {Check} from '../../../core/check.ts';
import {plural} from '../../../core/text.ts';
import {directReader} from '../../../store/reader.ts';
import {livenessOf} from '../../../system/process/index.ts';
import {isUnattended, toSessionId} from '../state/hook-events.ts';
import {whyPluginIsForbidden, whyPluginIsNotLoaded} from '../state/replies.ts';
import {listStatusFiles, readStatusFile, type StatusFile, toProcessRef} from '../state/status-file.ts';

const name = 'Claude Code replies';

/** Tests the way of a reply to every live session of this config folder. */
export async function checkListeners(configDir: string): Promise<Check[]> {
  const forbidden = whyPluginIsForbidden(configDir, configDir, directReader);
  if (forbidden) return [{name, level: 'fault', text: forbidden, repair: 'Have that setting removed.'}];
  const live = listStatusFiles(configDir, directReader)
    .flatMap((pid) => readStatusFile(configDir, pid, directReader) ?? [])
    .filter((file) => file.spare !== true && !isUnattended(file.entrypoint, file))
    .filter((file) => livenessOf(toProcessRef(file)) === 'alive');
  const problems = (await Promise.all(live.map((file) => checkSession(configDir, file)))).flat();
  const text =
    live.length > 0
      ? `The plugin answered in ${plural(live.length, 'live session')} of ${configDir}.`
      : `The plugin is installed in ${configDir}. No session is open to test it in.`;
  return problems.length > 0 ? problems : [{name, level: 'ok', text}];
}

async function checkSession(configDir: string, file: StatusFile): Promise<Check[]> {
  const {pid, cwd} = file;
  const text = `The session with process id ${pid} in ${cwd} takes no replies.`;
  const notLoaded = whyPluginIsNotLoaded({configDir, cwd, pid}, directReader);
  if (notLoaded) return [{name, level: 'warning', text, repair: notLoaded}];
  if (await probeDeliverer(toSessionId(toProcessRef(file)), pid)) return [];
  const repair = 'Its plugin did not answer. Run `fg` if it is suspended, and otherwise restart it.';
  return [{name, level: 'fault', text, repair}];
}
