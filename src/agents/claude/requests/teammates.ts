import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import type {AgentRequest} from '../../../core/request.ts';
import type {AgentSession} from '../../../core/session.ts';
import {cleanLine, digest} from '../../../core/text.ts';
import {createMemo} from '../../../store/memo.ts';
import type {ReadContext, Reader} from '../../../store/reader.ts';
import {readText} from '../../../system/files.ts';
import {readTail, type Tail, type TailFold} from '../../../system/tail.ts';
import {describeCall} from './describe.ts';
import {sessionFiles} from '../state/hook-events.ts';
import type {ToolInput} from '../transcript/tools.ts';
import {readTranscript} from '../transcript/transcript.ts';
import {createRequest} from '../../shared/payload.ts';
import {blockSchema} from '../transcript/line.ts';

const replySchema = z.lazy(() => {
  const text = z.string();
  const message = z.object({content: z.array(z.pick(blockSchema, {id: true, name: true, input: true}))});
  return z.object({teamName: text, agentName: text, cwd: text, timestamp: text, message});
});

const teamSchema = z.lazy(() =>
  z.object({leadSessionId: z.optional(z.string()), leadProcess: z.optional(z.object({pid: z.number()}))}),
);

interface TeammateCall {
  id: string;
  teamName: string;
  agentName: string;
  tool: string;
  input: ToolInput;
  cwd: string;
  atMs: number;
}

/** No reply makes this many tool calls at once. */
const CALLS_KEPT = 16;

const callsMemo = createMemo<TeammateCall[]>();

/**
 * A teammate in a pane of its own asks through its lead: the dialog opens in the lead's terminal, and neither
 * process fires a PermissionRequest hook. This puts the teammate's pending call on the lead's row as a request.
 */
export function addTeammateRequests(sessions: AgentSession[], context: ReadContext): AgentSession[] {
  const readCalls = ({id}: AgentSession) =>
    callsMemo(context, id, [], (own) => readPendingCalls(id, own.reader));
  const changed = new Map<string, AgentSession>();
  for (const lead of sessions) {
    if (lead.state !== 'approval' || lead.requests.length > 0) continue;
    // Other teammates may be running calls that need no approval, so the call nearest to the dialog's time is taken.
    const [pending] = sessions
      .filter(({state, configDir}) => state === 'working' && configDir === lead.configDir)
      .flatMap((teammate) => readCalls(teammate).map((call) => ({teammate, call})))
      .filter(({call}) => isLeadOf(call.teamName, lead, context.reader))
      .toSorted((a, b) => Math.abs(a.call.atMs - lead.sinceMs) - Math.abs(b.call.atMs - lead.sinceMs));
    if (!pending) continue;

    const {teammate, call} = pending;
    const request = toRequest(call);
    const evidence = "the lead's status file and its teammate's transcript";
    changed.set(lead.id, {
      ...lead,
      evidence,
      detail: request.summary,
      tool: request.tool,
      requests: [request],
    });
    changed.set(teammate.id, {
      ...teammate,
      state: 'idle',
      sinceMs: call.atMs,
      episode: `idle-${call.atMs}`,
      evidence,
      detail: "Waits for approval in its lead's terminal",
      tool: null,
    });
  }
  return sessions.map((session) => changed.get(session.id) ?? session);
}

function toRequest({id, agentName, tool, input, cwd, atMs}: TeammateCall): AgentRequest {
  return {
    ...createRequest(describeCall(tool, input, cwd), `teammate-${digest(id)}`, atMs),
    subagent: cleanLine(agentName, 80),
    whyNot: "A teammate's request can be answered only in its lead's terminal.",
  };
}

/** Empty for a session that is no teammate. */
function readPendingCalls(id: string, reader: Reader): TeammateCall[] {
  const file = sessionFiles.read(id, reader)?.conversation?.transcript;
  if (file === undefined) return [];
  const pending = readTranscript(file, reader).calls.filter(({settledAtMs}) => settledAtMs === null);
  const calls = (pending.length > 0 && reader.read(file, loadCalls)?.state.calls) || [];
  return calls.filter((call) => pending.some((each) => each.id === call.id));
}

const fold: TailFold<{calls: TeammateCall[]; hasCall: boolean}> = {
  start: () => ({calls: [], hasCall: false}),
  step(known, bytes) {
    if (!bytes.includes('"type":"tool_use"') || !bytes.includes('"type":"assistant"')) return known;
    const reply = bytes.includes('"teamName":') ? parseJson(bytes.toString(), replySchema) : undefined;
    if (!reply) return {...known, hasCall: true};
    const {message, timestamp, ...source} = reply;
    const added = message.content.flatMap(({id, name, input}) =>
      id && name && input ? {...source, id, tool: name, input, atMs: Date.parse(timestamp) || 0} : [],
    );
    return {calls: [...known.calls, ...added].slice(-CALLS_KEPT), hasCall: true};
  },
  isEnough: ({hasCall}) => hasCall,
};

const loadCalls = (file: string, previous: Tail<ReturnType<typeof fold.start>> | undefined) =>
  readTail(file, previous, fold);

const loadTeam = (file: string) => parseJson(readText(file) ?? '', teamSchema);

/** `/clear` gives the lead a new session id, so its pid counts too. */
function isLeadOf(teamName: string, {configDir, conversationId, pid}: AgentSession, reader: Reader): boolean {
  const team =
    configDir && reader.read(path.join(configDir, 'teams', path.basename(teamName), 'config.json'), loadTeam);
  return !!team && (team.leadSessionId === conversationId || team.leadProcess?.pid === pid);
}
