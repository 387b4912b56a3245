import fs from 'node:fs';
import {pickTerminalEnv} from '../../../core/terminal-location.ts';
import {cleanLine} from '../../../core/text.ts';
import {rememberConfigDir} from '../../shared/config-dirs.ts';
import {withLock} from '../../../store/lock.ts';
import {recordDesktopEnv} from '../../../store/sidecar/env.ts';
import {parentOutsideShells} from '../../../system/process/index.ts';
import type {Hook, HookCall} from '../../agent.ts';
import {withContext} from '../requests/describe.ts';
import {resolveConfigDir} from '../config-dirs.ts';
import {hostAt, hostByCommandLine} from '../state/process.ts';
import {lockFileOf} from '../state/locks.ts';
import {askOf, factsOf, type Payload, readPayload} from './payload.ts';
import {type Ask, askFiles, factFiles, type Host} from '../state/records.ts';

/** Requests that come this close together were not asked one after the other's answer. */
const PARALLEL_MS = 500;

/** Only records. Codex holds its own dialog back for as long as a hook runs, so this never waits or decides. */
export const hook: Hook = async (call) => {
  const payload = readPayload(call.payload);
  if (payload) record(payload, call, findHost(payload.session_id));
  return undefined;
};

/** Stores what a hook of that Codex process has said. */
export function record(payload: Payload, call: HookCall, host: Host): void {
  const {session_id: threadId} = payload;
  const home = resolveConfigDir(call.env);
  const facts = factsOf(payload, call);
  const ask = host.mode === 'exec' ? undefined : askOf(payload, call);
  // The daemon keeps the environment of whichever terminal first started it.
  const hasOwnEnv = host.mode !== 'daemon';
  if (!payload.agent_id && !facts.end) {
    facts.origin = {
      atMs: call.atMs,
      home,
      cwd: payload.cwd,
      // The hooks of a `/review` name its reviewer's rollout.
      rollout: payload.transcript_path?.includes(threadId) ? payload.transcript_path : null,
      model: payload.model ? cleanLine(payload.model, 80) : null,
      locked: fs.existsSync(lockFileOf(home, threadId)),
      host,
      terminal: hasOwnEnv ? pickTerminalEnv(call.env) : {},
    };
  }
  factFiles.report(threadId, facts);
  if (ask) storeAsk(ask, payload.cwd);
  if (facts.prompt) rememberConfigDir('codex', home);
  if (facts.prompt && host.mode === 'terminal') recordDesktopEnv();

  // With no board and no sidecar, nobody else would remove their text.
  if (facts.end) removeAsks(({rootId}) => rootId === threadId);
  else if (facts.stop ?? facts.interrupt)
    removeAsks((old) => old.threadId === threadId && old.kind !== 'later');
}

function storeAsk(ask: Ask, cwd: string): void {
  if (ask.kind !== 'approval') return askFiles.write(ask.request.id, ask);
  // The hooks of parallel calls run at once.
  withLock(`${askFiles.fileOf(ask.threadId)}.lock`, () => {
    const others = [...askFiles.readAll().values()]
      .filter(({threadId, turnId}) => threadId === ask.threadId && turnId === ask.turnId)
      .toSorted((a, b) => a.request.openedAtMs - b.request.openedAtMs);
    // A patch's approval takes the id of the call that drafted it, by which the rollout will close it.
    const draft = others.findLast(({kind, subject}) => kind === 'draft' && subject === ask.subject);
    const parallel = others.find(
      ({kind, request}) =>
        kind === 'approval' && Math.abs(request.openedAtMs - ask.request.openedAtMs) < PARALLEL_MS,
    );
    const queueId = parallel?.queueId ?? ask.request.id;
    // A command, or a patch inside one, may run in a folder that no hook names, so its paths cannot be looked up.
    const request = draft ? {...ask.request, ...withContext(ask.request, cwd)} : ask.request;
    askFiles.write(ask.request.id, {...ask, request, callId: draft?.callId ?? null, queueId});
  });
}

function removeAsks(isOver: (ask: Ask) => boolean): void {
  for (const [id, ask] of askFiles.readAll()) if (isOver(ask)) askFiles.remove(id);
}

function findHost(threadId: string): Host {
  // Windows runs hooks through a shell that is gone a moment later.
  if (process.platform === 'win32') return {process: null, mode: 'other'};
  const pid = parentOutsideShells();
  if (process.platform === 'linux') return hostAt(pid);
  const known = factFiles.peek(threadId)?.origin?.host;
  return known?.process?.pid === pid ? known : hostByCommandLine(pid);
}
