import type {TerminalLocation} from './terminal-location.ts';
import type {Reply} from './reply.ts';
import type {AgentRequest} from './request.ts';

/** Every state, the most urgent first. */
export const STATES = [
  'approval',
  'question',
  'error',
  'done',
  'working',
  'compacting',
  'background',
  'idle',
  'unknown',
] as const;

export type SessionState = (typeof STATES)[number];

/** `starting`: the agent runs and has not reported yet. `suspended`: it was stopped, as by Ctrl-Z. */
export const PROCESS_STATES = ['running', 'starting', 'suspended'] as const;

export const GLYPHS: Record<SessionState, string> = {
  approval: '●',
  question: '?',
  error: '✗',
  done: '✓',
  working: '◐',
  compacting: '◎',
  background: '◷',
  idle: '○',
  unknown: '·',
};

/** Something that happened in a session without changing its state. Only the newest of each kind is kept. */
export interface SessionEvent {
  kind: 'compactStart' | 'compactEnd' | 'commandFailed' | 'riskyCommand';
  atMs: number;
  text: string;
}

/** `open` is a pull request that no review has approved or sent back yet. */
export const PULL_REQUEST_STATES = [
  'open',
  'draft',
  'approved',
  'changes-requested',
  'merged',
  'closed',
] as const;

export interface PullRequest {
  number: number;
  /** Null when the agent has reported only the number. */
  state: (typeof PULL_REQUEST_STATES)[number] | null;
}

/** A git repository. All of its worktrees have the same `name` and `path`. */
export interface Repository {
  name: string;
  /** The folder of the main checkout. */
  path: string;
  /** The session works in a linked worktree, and not in the main checkout. */
  isWorktree: boolean;
}

/** What an agent's adapter knows about one live session. All text is one clean line, but for request bodies. */
export interface AgentSession {
  /** Stable for the row's life, unique across hosts, and safe as a file name. */
  id: string;
  agent: string;
  state: SessionState;
  /** While the agent's process is starting or suspended, the state is `unknown`. */
  process: (typeof PROCESS_STATES)[number];
  sinceMs: number;
  /** The id of this period in the state. Only a new need or a newly finished turn starts a new episode. */
  episode: string;
  /** What the state rests on, in words, such as "status file and Stop hook". */
  evidence: string;
  /** What it is doing, asking or last said. */
  detail: string;
  /** The tool that `detail` belongs to. */
  tool: string | null;
  /** In `background`: the task or timer that it waits for. */
  waitingFor: string | null;
  /** In `error`: a usage limit, which stops every session of the account alike. */
  limited: boolean;
  /** In `error`: when the agent will go on by itself, after the usage limit has reset. */
  continuesAtMs: number | null;
  cwd: string;
  title: string | null;
  model: string | null;
  /** The pull request that the agent has reported for this session. */
  pullRequest: PullRequest | null;
  /** What the agent may do without asking, in a few words, such as "accept edits" or "plan". */
  permissionMode: string | null;
  /** The name that the user gave the session, as with `/rename`. It is then the `title` too. */
  name: string | null;
  pid: number | null;
  /** The agent's own folder, which stands for the account. */
  configDir: string | null;
  /** The agent's id for the conversation, as its usage records name it. */
  conversationId: string | null;
  /** When the user last typed a prompt. */
  promptedAtMs: number | null;
  /** In `done` and `background`: the turn that ended. One that a timer started is not `prompted`. */
  turn: {durationMs: number | null; filesWritten: number | null; prompted: boolean} | null;
  /** `share` is the part of the way to compaction, from 0 to 1. */
  context: {tokens: number; share: number | null} | null;
  /** Open requests, the oldest first. */
  requests: AgentRequest[];
  /** Why a reply cannot be sent now, as a sentence. Null when it can. */
  whyNoReply: string | null;
  /** The same for a stop. */
  whyNoStop: string | null;
  events: SessionEvent[];
  /** Null when the terminal is not known; `locationChoices` may then list candidates for the user to pick from. */
  location: TerminalLocation | null;
  locationChoices: TerminalLocation[];
}

/** A row of the board: an `AgentSession`, with what bellboard itself knows about it. */
export interface Session extends AgentSession {
  /** Null for this machine. */
  host: string | null;
  /** The connection to its host is down, so the state is `unknown`. */
  unreachable: boolean;
  number: number;
  /** The folder's name, or the label from the project's `.bellboard.json`. */
  project: string;
  branch: string | null;
  /** Null outside a git repository. */
  repository: Repository | null;
  /** Distinct among the rows. */
  label: string;
  /** The recent replies and stops from this machine, the oldest first. */
  replies: Reply[];
  unseen: boolean;
  /** This session itself is muted. `Board.muted` is separate. */
  muted: boolean;
  /** The project's `.bellboard.json` asks for no alerts. */
  quiet: boolean;
  /** Null when unknown, or when a model has no price. */
  costUsd: number | null;
}

/** A row before the board has given it a number and a label. */
export type UnnumberedSession = Omit<Session, 'number' | 'label' | 'replies'>;

/** Whether the session runs on this machine, and not on a host. */
export function isLocal({host}: Pick<Session, 'host'>): boolean {
  return host === null;
}

/** Whether a session waits for a person. An error stops counting once it was seen, or if the agent goes on by itself. */
export function needsYou(session: Pick<Session, 'state' | 'unseen' | 'continuesAtMs'>): boolean {
  if (session.state === 'error') return session.unseen && session.continuesAtMs === null;
  return session.state === 'approval' || session.state === 'question';
}

/** Whether the session is in the middle of a turn, which a stop would interrupt. */
export function isInTurn({state}: Pick<Session, 'state'>): boolean {
  return ['working', 'compacting', 'approval', 'question'].includes(state);
}

/** The state as a row names it. Where it is `unknown` for a known reason, the word is that reason. */
export function stateWord(session: Pick<Session, 'state' | 'process' | 'unreachable'>): string {
  if (session.unreachable) return 'unreachable';
  return session.process === 'running' ? session.state : session.process;
}

/** Sorts the most urgent first, then the longest wait. An error or a result that was seen makes way for unseen ones. */
export function compareUrgency(a: Session, b: Session): number {
  return rank(a) - rank(b) || a.sinceMs - b.sinceMs || a.number - b.number;
}

function rank({state, unseen}: Session): number {
  if (state === 'approval' || state === 'question') return 0;
  return STATES.indexOf(state) * 2 + (unseen ? 0 : 1);
}

/** A queued turn or `/compact` starts within this time of the end of the turn before. */
export const QUEUED_TURN_MS = 1000;

/** For `done` or `background` with no result to mark as unseen or to announce. */
export const UNPROMPTED_TURN = {durationMs: null, filesWritten: null, prompted: false};

/** The fields that an adapter may have nothing to say about. */
export const AGENT_SESSION_DEFAULTS = {
  process: 'running',
  detail: '',
  tool: null,
  waitingFor: null,
  limited: false,
  continuesAtMs: null,
  title: null,
  model: null,
  pullRequest: null,
  permissionMode: null,
  name: null,
  pid: null,
  configDir: null,
  conversationId: null,
  promptedAtMs: null,
  turn: null,
  context: null,
  requests: [],
  whyNoReply: 'This session cannot take a reply from bellboard.',
  whyNoStop: 'This session cannot be stopped from bellboard.',
  events: [],
  location: null,
  locationChoices: [],
} satisfies Partial<AgentSession>;

/** A session's name in a title or in the log. */
export function nameOf({label, host}: Session): string {
  return host && !label.includes(`@${host}`) ? `${label} @${host}` : label;
}
