// The extension that Pi loads. Pi calls it anew for each conversation, and waits for its handlers, so they do little.
import path from 'node:path';
import {MOVED_ON} from '../../../approvals/model/reply-status.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {pickFlags} from '../../shared/launch-flags.ts';
import type {PluginActions} from '../../shared/plugin/actions.ts';
import {guard} from '../../shared/plugin/guard.ts';
import {createReport, type SessionReport} from '../../shared/plugin/report.ts';
import {getProcessKey, type PluginRuntime, startPlugin} from '../../shared/plugin/runtime.ts';
import {resolveConfigDir, sessionsFolder} from '../config-dirs.ts';
import {REPEATED_FLAGS} from '../flags.ts';
import {info} from '../info.ts';
import type {Context, Events, Pi} from './api.ts';
import {openSession, type PiSession} from './session.ts';

/** `tool_call` is not among them, because an error in its handler would block the tool. */
const SESSION_EVENTS = [
  'input',
  'agent_start',
  'agent_settled',
  'turn_end',
  'message_start',
  'message_end',
  'tool_execution_start',
  'tool_execution_end',
  'ui_prompt_start',
  'ui_prompt_end',
  'session_before_compact',
  'session_compact',
  'session_compact_failed',
  'session_info_changed',
  'session_tree',
  'model_select',
] satisfies (keyof Events)[];

/** If no conversation has started this long after `/new` or `/reload`, the extension was not loaded again. */
const UNLOAD_AFTER_MS = 5 * SECOND_MS;

/** After an upgrade, `/reload` runs another build of this file, which must stop the runtime of this one. */
const shared = globalThis as {bellboardRuntime?: PluginRuntime};

let runtime: PluginRuntime | undefined;
let unloadTimer: NodeJS.Timeout | undefined;
/** The conversation in the terminal. Other extensions may run more in this process, as subagents. */
let attended: PiSession | undefined;
let headlessRuns = 0;

const actions: PluginActions = {
  answer: (...args) => attended?.actions.answer(...args),
  reply: (...args) => (attended ? attended.actions.reply(...args) : MOVED_ON),
  stop: (...args) => (attended ? attended.actions.stop(...args) : MOVED_ON),
};

function getRuntime(): PluginRuntime {
  clearTimeout(unloadTimer);
  if (runtime && runtime === shared.bellboardRuntime) return runtime;
  shared.bellboardRuntime?.stop('unload');
  runtime = startPlugin({info, configDir: resolveConfigDir(process.env), actions});
  return (shared.bellboardRuntime = runtime);
}

function stopRuntime(ending: Parameters<PluginRuntime['stop']>[0]): void {
  runtime?.stop(ending);
  runtime = undefined;
}

/** The launch flags, and the transcript's folder if a setting or a variable has moved it. */
function listFlags({transcript}: SessionReport): string[] {
  const flags = pickFlags(process.argv.slice(2), REPEATED_FLAGS, process.cwd(), true);
  const isMoved = transcript && !transcript.startsWith(sessionsFolder(resolveConfigDir(process.env)));
  return isMoved && !flags.includes('--session-dir')
    ? [...flags, '--session-dir', path.dirname(transcript)]
    : flags;
}

function register(pi: Pi): void {
  const key = getProcessKey();
  let session: PiSession | undefined;
  let flags: string[] = [];
  let isHeadless = false;
  const publish = () => session && getRuntime().report({...session.toReport(), flags});

  function start(context: Context): void {
    const {mode, cwd} = context;
    if (mode === 'tui') {
      attended = session = openSession(pi, context, key, guard(publish));
      flags = listFlags(session.toReport());
      publish();
    } else if (mode && !attended && !isHeadless) {
      isHeadless = true;
      headlessRuns++;
      getRuntime().report(createReport({key, cwd, isAttended: false, state: 'working'}));
    }
  }

  function shutDown({reason}: Events['session_shutdown']): void {
    if (isHeadless && --headlessRuns === 0 && !attended) stopRuntime('unload');
    isHeadless = false;
    if (!session) return;
    const last = session.toLastReport();
    const {cwd, model} = last;
    attended = session = undefined;
    if (reason === 'quit') getRuntime().report({...last, flags});
    // Pi gives the terminal back before it quits on purpose, and afterwards when a signal ends it.
    if (reason === 'quit') return stopRuntime(process.stdin.isRaw ? 'abrupt' : 'exit');
    getRuntime().report(createReport({key, cwd, model}));
    unloadTimer = setTimeout(() => stopRuntime('unload'), UNLOAD_AFTER_MS).unref();
  }

  const reportStart = guard(({cwd}: Events['project_trust'], {mode}: Context) => {
    if (mode === 'tui' && !attended) getRuntime().report(createReport({key, cwd, isStarting: true}));
  });

  // It comes before the dialog that asks whether to trust the folder.
  pi.on('project_trust', (event, context) => {
    reportStart(event, context);
    return {trusted: 'undecided'};
  });
  pi.on(
    'session_start',
    guard((_, context) => start(context)),
  );
  pi.on('session_shutdown', guard(shutDown));
  for (const name of SESSION_EVENTS) {
    const handle = guard((event: Events[typeof name]) => session?.handle(name, event));
    pi.on(name, (event) => {
      handle(event);
      guard(publish)();
    });
  }
}

export default guard(register);
