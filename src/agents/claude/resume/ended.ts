import type {EndedRun} from '../../../core/closed-session.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {completeInputs, type BasicInputs, type SessionInputs} from '../state/inputs.ts';
import {buildSession} from '../state/session.ts';
import {latest} from '../state/turn.ts';
import {EMPTY_TRANSCRIPT} from '../transcript/transcript.ts';
import {withPlanMode} from './flags.ts';

/** How a dead process ended. Undefined unless it was a person's session in a terminal, and our hooks ran in it. */
export function toEndedRun(inputs: BasicInputs, context: ReadContext): EndedRun | undefined {
  const {file, hookEvents, configDir} = inputs;
  const {origin, end, start, conversation, launch} = hookEvents;
  if (!origin || !['cli', ''].includes(origin.entrypoint)) return undefined;
  if (file?.kind === 'bg' || file?.spare === true || launch?.isTeammate) return undefined;

  const hasEnded = !!end && end.atMs >= latest(start?.atMs);
  const isExit = hasEnded && !end.isAbrupt;
  // A late SessionEnd hook has a file to itself. Unless it reports an exit, it adds nothing to what was stored before.
  if (!isExit && !conversation) return undefined;
  const conversationId = (isExit && end.conversationId) || (file?.sessionId ?? conversation?.id);
  if (!conversationId) return undefined;
  // Only a process that was killed leaves its status file behind.
  const isAbrupt = hasEnded || (!!file && file.removedAtMs === undefined);

  return {
    agent: 'claude',
    conversationId,
    runAtMs: origin.atMs,
    aliveAtMs: latest(origin.atMs, file?.statusUpdatedAt),
    ending: isExit ? 'exit' : isAbrupt ? 'abrupt' : 'unknown',
    describe() {
      const fullContext = {...context, statesOnly: false};
      const complete = completeInputs(inputs, fullContext);
      if (complete.transcript === EMPTY_TRANSCRIPT) return undefined;
      const {cwd, title, permissionMode, state: derived} = buildSession(inputs, fullContext).session;
      const state = (derived === 'working' && findUnansweredState(complete)) || derived;
      const flags = withPlanMode(launch?.flags ?? [], permissionMode);
      return {agent: 'claude', conversationId, configDir, cwd, title, state, flags};
    },
  };
}

/** An exit removes the status file and the open request. The transcript still shows that the request's call never ran. */
function findUnansweredState({status, hookEvents: {asked, prompt}, transcript: {calls}}: SessionInputs) {
  if (status || !asked || asked.atMs < latest(prompt?.atMs)) return undefined;
  const isWaiting =
    calls.some(({settledAtMs}) => !settledAtMs) &&
    calls.every(({settledAtMs}) => (settledAtMs ?? 0) < asked.atMs);
  if (!isWaiting) return undefined;
  return asked.isQuestion ? 'question' : 'approval';
}
