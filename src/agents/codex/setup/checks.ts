import {messageOf} from '../../../core/errors.ts';
import {isObject} from '../../../core/json.ts';
import {plural} from '../../../core/text.ts';
import {whyRepliesAreOff} from '../../../approvals/settings.ts';
import {directReader, type ReadContext} from '../../../store/reader.ts';
import type {Check} from '../../../core/check.ts';
import {readSettingsText, toHooksOffChecks} from '../../shared/hooks-off.ts';
import {type Daemon, findDaemon, isInUse} from '../daemon/find.ts';
import {listHooks, listThreads, readThread} from '../daemon/protocol.ts';
import {openRpc} from '../daemon/rpc.ts';
import {hooksFilePath} from '../config-dirs.ts';
import {findHooksOff} from './config-file.ts';
import {createReadContext} from '../daemon/tasks.ts';
import {source} from '../state/source.ts';
import {findThreadTrees} from '../state/threads.ts';
import {readHookTrust, isOurCommand, TRUST_STEP} from './trust.ts';
import {listWorkingFolders} from '../../shared/session.ts';

const DAEMON = 'Codex daemon';
const HOOKS = 'Codex hooks';
const REPLIES = 'Codex replies';
const TRUST = 'Codex trust';

/** Whether Codex will run our hooks, and whether its daemon can take answers and replies. */
export async function check(configDir: string): Promise<Check[]> {
  const context = createReadContext(directReader);
  const daemon = findDaemon(configDir, context);
  const {finding: daemonCheck, runsHooks} =
    daemon && isInUse(daemon, context)
      ? await checkDaemon(daemon)
      : {finding: withoutDaemon(configDir, !!daemon), runsHooks: undefined};
  const daemonChecks = [daemonCheck, ...checkReplies(configDir, context)];
  const trustStatus = readHookTrust(configDir, directReader);
  if (trustStatus === 'missing') return daemonChecks;
  const folders = listWorkingFolders(source(context).sessions, configDir);
  const hooksOff = [process.cwd(), ...folders].map((cwd) => findHooksOff(configDir, cwd, directReader));
  const obstacles = [...toHooksOffChecks(HOOKS, hooksOff), ...checkHooksFile(hooksFilePath(configDir))];
  if (obstacles.length > 0) return [...obstacles, ...daemonChecks];
  // The daemon also knows of a hook that was changed or switched off after it was trusted.
  const trust: Check =
    (runsHooks ?? trustStatus === 'trusted')
      ? {name: TRUST, level: 'ok', text: 'The hooks are trusted.'}
      : {
          name: TRUST,
          level: 'fault',
          isNextStep: true,
          text: 'Codex skips the hooks until you trust them, so alerts can be missed.',
          repair: `To finish, ${TRUST_STEP}`,
        };
  return [trust, ...daemonChecks];
}

/** With replies on: whether the sessions that are running can take them. */
function checkReplies(configDir: string, context: ReadContext): Check[] {
  if (whyRepliesAreOff(context.settings)) return [];
  const trees = findThreadTrees(context).trees.filter((tree) => tree.configDir === configDir);
  const rowIds = new Set(source(context).sessions.map(({conversationId}) => conversationId));
  const blocked = trees.filter(({id, isConnected}) => rowIds.has(id) && !isConnected);
  if (blocked.length === 0)
    return [{name: REPLIES, level: 'ok', text: 'Replies and stops go through its daemon.'}];
  const isOutside = blocked.some(({codex}) => codex.mode !== 'daemon');
  const cause = isOutside ? "Codex's daemon does not run them" : 'the sidecar is not connected to the daemon';
  const text = `${plural(blocked.length, 'session')} cannot take replies or stops: ${cause}.`;
  const repair = isOutside
    ? 'Start Codex in a terminal, without --no-daemon and without -c.'
    : 'Open the board, which starts the sidecar, and see the checks of the daemon and the sidecar.';
  return [{name: REPLIES, level: 'warning', text, repair}];
}

/** Codex ignores the whole file when it has a top-level key that Codex does not know, such as `$schema`. */
function checkHooksFile(file: string): Check[] {
  const content: unknown = JSON.parse(readSettingsText(file));
  return Object.keys(isObject(content) ? content : {})
    .filter((key) => key !== 'hooks' && key !== 'description')
    .map((key) => ({
      name: HOOKS,
      level: 'fault',
      text: `${file} has the key "${key}", which makes Codex ignore every hook in it.`,
      repair: 'Remove that key.',
    }));
}

function withoutDaemon(configDir: string, isRunning: boolean): Check {
  const {trees} = findThreadTrees(createReadContext(directReader));
  if (trees.some((tree) => tree.configDir === configDir && tree.isOrphaned)) {
    const text = 'It stopped while sessions were using it, so their requests cannot be answered.';
    return {name: DAEMON, level: 'warning', text, repair: 'Start Codex again with `codex resume`.'};
  }
  const state = isRunning ? 'It has no session.' : 'It is not running; plain `codex` starts it.';
  return {name: DAEMON, level: 'ok', text: `${state} Sessions outside it are answered in their terminal.`};
}

async function checkDaemon({socket, configDir}: Daemon): Promise<{finding: Check; runsHooks?: boolean}> {
  try {
    const rpc = await openRpc(socket, {onMessage() {}, onClose() {}});
    try {
      const [threadId] = await listThreads(rpc);
      if (threadId) await readThread(rpc, threadId);
      const hooks = await listHooks(rpc, configDir).catch(() => undefined);
      const ours = hooks?.filter(({command}) => isOurCommand(command ?? undefined));
      return {
        finding: {name: DAEMON, level: 'ok', text: 'It is running, and can take answers.'},
        runsHooks:
          ours && ours.length > 0 && ours.every((hook) => hook.enabled && hook.trustStatus === 'trusted'),
      };
    } finally {
      rpc.close();
    }
  } catch (error) {
    const text = `bellboard cannot use it (${messageOf(error)}). States still show, but requests must be answered in the terminal.`;
    const repair = 'Upgrade bellboard, or run `codex app-server daemon restart` when no session is working.';
    return {finding: {name: DAEMON, level: 'warning', text, repair}};
  }
}
