import {randomUUID} from 'node:crypto';
import * as z from 'zod/mini';
import {isObject} from '../../../core/json.ts';
import type {Answer, Offer, AgentRequest} from '../../../core/request.ts';
import {shellQuote} from '../../../core/text.ts';
import {
  describe,
  toRequestId,
  digestSubject,
  withContext,
  describePermissions,
  encodePermissions,
  PERMISSIONS_OFFER,
  PERMISSIONS_TOOL,
} from '../requests/describe.ts';
import type {PendingRequest} from '../state/records.ts';
import type {RpcMessage} from './rpc.ts';
import {createRequest} from '../../shared/payload.ts';

/** A request that the daemon has sent both to us and to the terminal. */
export interface DaemonRequest {
  request: AgentRequest;
  turnId: string;
  /** The id of the hook's record of this request. It keeps the need the same when the sidecar connects or leaves. */
  episode: string;
  /** Converts a valid answer to the JSON-RPC result. */
  encode(answer: Answer): object;
}

type RequestDetails = Pick<DaemonRequest, 'encode'> & {
  tool: string;
  input: Record<string, unknown>;
  offers?: Offer[];
  whyNot?: string;
  /** For a request that no hook reports: the id that it has when read from the rollout. */
  episode?: string;
};

const paramsSchema = z.lazy(() =>
  z.looseObject({
    threadId: z.string(),
    turnId: z.string(),
    itemId: z.string(),
    startedAtMs: z.optional(z.number()),
  }),
);
type Params = z.infer<typeof paramsSchema>;

/** Parameters that grant nothing. All others, known or not, are shown to the user. */
const ROUTING =
  /^(?:threadId|turnId|itemId|approvalId|startedAtMs|kind|commandActions|availableDecisions|proposed\w+)$/;

type ReadDetails = (params: Params, stored: PendingRequest[]) => RequestDetails | undefined;
const READERS = new Map<string | undefined, ReadDetails>([
  ['item/commandExecution/requestApproval', readCommand],
  ['item/fileChange/requestApproval', readPatch],
  ['item/tool/requestUserInput', readQuestions],
  ['item/permissions/requestApproval', readPermissions],
]);

/** Undefined for an unknown kind of request. `stored` and `cwd` belong to the request's thread. */
export function readDaemonRequest(
  {method, params: raw}: RpcMessage,
  stored: PendingRequest[],
  cwd: string,
): DaemonRequest | undefined {
  const params = paramsSchema.safeParse(raw).data;
  const details = params && READERS.get(method)?.(params, stored);
  if (!params || !details) return undefined;
  const {tool, input, offers = [], whyNot = null, encode} = details;
  const isShown = ([name, value]: [string, unknown]) =>
    !ROUTING.test(name) &&
    !(name === 'cwd' && value === cwd) &&
    !(name === 'environmentId' && value === 'local');
  const shown = Object.fromEntries(Object.entries(input).filter(isShown));
  const description = tool === PERMISSIONS_TOOL ? describePermissions(shown) : describe(tool, shown);
  const isBodyUnknown = whyNot !== null && description.body.type === 'input';
  const request: AgentRequest = {
    ...createRequest(withContext(description, cwd), randomUUID(), params.startedAtMs ?? Date.now()),
    ...(isBodyUnknown && {body: {type: 'hidden'}}),
    offers,
    status: whyNot === null ? 'open' : 'terminal-only',
    whyNot,
  };
  const subject = typeof input.command === 'string' ? digestSubject(input.command) : undefined;
  const reported = stored.findLast(
    (pending) =>
      pending.kind !== 'draft' &&
      (pending.callId ? pending.callId === params.itemId : pending.subject === subject),
  );
  const episode = details.episode ?? reported?.queueId ?? reported?.request.id ?? request.id;
  return {request, turnId: params.turnId, episode, encode};
}

/** `decline` lets the turn go on, where `cancel` would interrupt it. */
function encodeDecision(always: unknown): DaemonRequest['encode'] {
  return (answer) => {
    if (answer.decision !== 'allow') return {decision: 'decline'};
    return {decision: answer.offers?.length ? always : 'accept'};
  };
}

function readCommand(params: Params): RequestDetails | undefined {
  const rule = z.object({
    acceptWithExecpolicyAmendment: z.object({execpolicy_amendment: z.array(z.string())}),
  });
  const schema = z.object({
    kind: z.optional(z.string()),
    command: z.string(),
    availableDecisions: z.nullish(z.array(z.unknown())),
  });
  const {kind = 'command', command, availableDecisions} = schema.safeParse(params).data ?? {};
  if (command === undefined) return undefined;
  const decisions = availableDecisions ?? ['accept'];
  const always = decisions.map((decision) => rule.safeParse(decision).data).find(Boolean);
  const prefix = always?.acceptWithExecpolicyAmendment.execpolicy_amendment.map(shellQuote).join(' ');
  const isPlain = kind === 'command' && decisions.includes('accept');
  return {
    tool: 'Bash',
    input: {...params, command: unwrapShell(command)},
    offers: always
      ? [{kind: 'rule', text: `Run commands that start with ${prefix}, in every Codex session`}]
      : [],
    whyNot: isPlain ? undefined : 'Codex takes this kind of approval only in its terminal.',
    encode: encodeDecision(always),
  };
}

function readPatch(params: Params, stored: PendingRequest[]): RequestDetails {
  // The daemon does not say what a patch changes, but our hook saw the same call.
  const body = stored.find(({kind, callId}) => kind === 'draft' && callId === params.itemId)?.request.body;
  const patch = body?.type === 'patch' ? body.patch : undefined;
  return {
    tool: patch === undefined ? 'Patch' : 'apply_patch',
    input: {...params, command: patch},
    offers: [{kind: 'rule', text: 'Change these files for the rest of this session'}],
    whyNot:
      patch === undefined
        ? "bellboard's hook did not see this patch, so read it in the terminal."
        : undefined,
    encode: encodeDecision('acceptForSession'),
  };
}

function readPermissions(params: Params): RequestDetails | undefined {
  const {permissions, threadId, itemId} = params;
  if (!isObject(permissions)) return undefined;
  return {
    tool: PERMISSIONS_TOOL,
    input: params,
    offers: [PERMISSIONS_OFFER],
    episode: toRequestId(threadId, itemId),
    encode: (answer) => encodePermissions(permissions, answer),
  };
}

function readQuestions(params: Params): RequestDetails | undefined {
  const schema = z.array(z.object({id: z.string(), question: z.string(), isSecret: z.optional(z.boolean())}));
  const questions = schema.safeParse(params.questions).data;
  if (!questions) return undefined;
  return {
    tool: 'request_user_input',
    input: params,
    // Answers are stored in files, where a secret must not go.
    whyNot: questions.some(({isSecret}) => isSecret)
      ? 'It asks for a secret, so answer in the terminal.'
      : undefined,
    encode(answer) {
      const replies = answer.decision === 'reply' ? answer.replies : [];
      const entries = replies.map((answers, index) => [questions[index]?.id, {answers}]);
      return {answers: Object.fromEntries(entries)};
    },
  };
}

const SHELL_CALL = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/(?:ba|z)?sh -l?c (.+)$/s;
const WORD_PART = /'([^']*)'|"((?:[^"\\$`]|\\.)*)"|([\w@%+=:,./-]+)/gsy;

/** The script inside `/bin/bash -lc '…'`, as Codex's own dialog shows it. Anything else is left whole. */
export function unwrapShell(command: string): string {
  const word = SHELL_CALL.exec(command)?.[1] ?? '';
  const parts = [...word.matchAll(WORD_PART)];
  if (word === '' || parts.map(([part]) => part).join('') !== word) return command;
  return parts
    .map(([, single, double, bare]) => single ?? bare ?? double?.replace(/\\(["\\$`])/g, '$1'))
    .join('');
}
