import {BLANK_OBSERVATION} from '../../src/core/session.ts';
import {settingsSchema} from '../../src/settings/model/schema.ts';

/** A row with plain defaults. */
export function aSession(fields = {}): any {
  return {
    ...BLANK_OBSERVATION,
    id: 'claude-1',
    agent: 'claude',
    host: null,
    unreachable: false,
    number: 1,
    state: 'working',
    sinceMs: 0,
    episode: 'e1',
    evidence: 'status file',
    cwd: '/home/dev/billing-api',
    project: 'billing-api',
    branch: null,
    label: 'billing-api',
    unseen: false,
    muted: false,
    quiet: false,
    costUsd: null,
    ...fields,
  };
}

/** An answerable request to run a command. */
export function aRequest({command = 'npm test', ...fields}: any = {}): any {
  return {
    id: 'r1',
    kind: 'permission',
    tool: 'Bash',
    summary: command,
    body: {type: 'command', command},
    fields: [],
    offers: [],
    subagent: null,
    openedAtMs: 0,
    takesMessage: true,
    status: 'open',
    whyNot: null,
    ...fields,
  };
}

/** A board; `settings` are given as in the settings file. */
export function aBoard({settings = {}, ...fields}: any = {}): any {
  const blank = {sessions: [], unattended: 0, notes: [], muted: false, presence: null, usage: null};
  return {...blank, settings: settingsSchema.parse(settings), ...fields};
}
