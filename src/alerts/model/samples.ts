import {AGENT_SESSION_DEFAULTS, type Session, type SessionEvent} from '../../core/session.ts';
import type {TerminalLocation} from '../../core/terminal-location.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {type AlertCondition, listConditions} from './conditions.ts';

const event = (kind: SessionEvent['kind'], text: string) => ({events: [{kind, text, atMs: 0}]});

const SAMPLES: Record<string, Partial<Session>> = {
  approval: {state: 'approval', tool: 'Bash', detail: 'npm test'},
  question: {state: 'question', detail: 'Can you see this banner?'},
  error: {state: 'error', detail: 'This is what an API error looks like.'},
  done: {
    state: 'done',
    detail: 'All tests pass.',
    turn: {durationMs: 6 * MINUTE_MS, filesWritten: 3, prompted: true},
  },
  background: {state: 'background', waitingFor: 'npm run dev'},
  compaction: event('compactStart', 'This is what a compaction looks like.'),
  failed: event('commandFailed', 'npm test'),
  risky: event('riskyCommand', 'git push --force'),
};

/** The kinds of alert that can be tried. */
export const SAMPLE_KINDS = Object.keys(SAMPLES);

/** The condition of a made-up session, worded like a real alert. Undefined for an unknown kind. */
export function createSampleCondition(kind: string, terminal: TerminalLocation): AlertCondition | undefined {
  const name = 'bellboard test';
  const session: Session = {
    ...AGENT_SESSION_DEFAULTS,
    id: `test-${kind}`,
    agent: 'claude',
    state: 'working',
    sinceMs: 0,
    episode: '',
    evidence: '',
    cwd: '',
    host: null,
    unreachable: false,
    number: 0,
    project: name,
    repository: null,
    branch: null,
    label: name,
    replies: [],
    unseen: true,
    muted: false,
    quiet: false,
    costUsd: null,
    location: terminal,
    ...SAMPLES[kind],
  };
  return listConditions([session], {compaction: true, failedCommand: true, riskyCommand: true}, () => [])[0];
}
