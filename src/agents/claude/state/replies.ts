// Whether a session can take a reply or a stop, which depends on our plugin being loaded in it.
import path from 'node:path';
import {NO_TURN} from '../../../approvals/model/reply-status.ts';
import {listeners} from '../../../approvals/replies.ts';
import type {AgentSession} from '../../../core/session.ts';
import {cleanLine} from '../../../core/text.ts';
import {loadModifiedAt, type ReadContext, type Reader} from '../../../store/reader.ts';
import {findHooksOff, findPluginsOff} from '../setup/hooks-off.ts';
import type {SessionInputs} from './inputs.ts';
import {latest} from './turn.ts';

export const pluginFolder = (configDir: string) => path.join(configDir, 'skills', 'bellboard');

/** The file that tells the plugin where bellboard's folders are. It also marks the plugin's folder as ours. */
export const pluginPathsFile = (configDir: string) => path.join(pluginFolder(configDir), 'bellboard.json');

export function whyPluginIsForbidden(configDir: string, cwd: string, reader: Reader): string | null {
  const off = findPluginsOff(reader) ?? findHooksOff(configDir, cwd, reader);
  return off ? cleanLine(`${off.setting} in ${off.file} forbids the plugin that carries replies.`) : null;
}

/** Null when the plugin runs in the process `pid`. */
export function whyPluginIsNotLoaded(
  {configDir, cwd, pid}: {configDir: string; cwd: string; pid: number},
  reader: Reader,
): string | null {
  const listener = listeners.read(String(pid), reader);
  if (listener && reader.liveness({pid: listener.pid, start: null, domain: null}) === 'alive') return null;
  if (reader.read(pluginPathsFile(configDir), loadModifiedAt) === undefined)
    return 'The plugin that carries replies is not installed. Run `bellboard setup --reply`.';
  return (
    whyPluginIsForbidden(configDir, cwd, reader) ??
    'This session has not loaded the plugin that carries replies. Run /reload-plugins in it.'
  );
}

export function findReplyObstacles(
  {state, configDir, cwd, pid}: AgentSession,
  {hookEvents}: SessionInputs,
  {reader, settings, statesOnly}: ReadContext,
): Partial<Pick<AgentSession, 'whyNoReply' | 'whyNoStop'>> {
  if (statesOnly || !settings.replies.enabled || !configDir) return {};
  const whyNoReply = pid
    ? whyPluginIsNotLoaded({configDir, cwd, pid}, reader)
    : 'This session runs in a container or on another machine, which replies cannot reach.';
  // The plugin can abort only a turn. An automatic compaction is part of one, but `/compact` is not.
  if (state === 'compacting' && hookEvents.compactStart?.manual)
    return {whyNoReply, whyNoStop: whyNoReply ?? "Only Esc in Claude Code's terminal stops /compact."};
  const hasNoTurn = ['idle', 'done', 'error', 'background'].includes(state);
  return {whyNoReply, whyNoStop: whyNoReply ?? (hasNoTurn ? NO_TURN : null)};
}

/** The status file's `promptedAt` leaves out the prompts of a plugin, but a reply is the user's prompt too. */
export function addReplyTime(inputs: SessionInputs, {reader, settings}: ReadContext): SessionInputs {
  const {file} = inputs;
  const promptedAt =
    file && settings.replies.enabled && listeners.read(String(file.pid), reader)?.repliedAtMs;
  if (!promptedAt || promptedAt < latest(file.promptedAt, file.startedAt)) return inputs;
  return {...inputs, file: {...file, promptedAt}};
}
