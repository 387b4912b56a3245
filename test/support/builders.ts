import {AGENT_SESSION_DEFAULTS} from '../../src/core/session.ts';
import {settingsSchema} from '../../src/settings/model/schema.ts';

/** Refuses a field that the type does not have. After a rename, a test could otherwise set the old one and check nothing. */
function withFields(defaults, fields, optionalNames: string[] = []) {
  const unknown = Object.keys(fields).find((name) => !(name in defaults) && !optionalNames.includes(name));
  if (unknown) throw new Error(`The test sets the field "${unknown}", which does not exist.`);
  return {...defaults, ...fields};
}

/** A row with plain defaults. */
export function aSession(fields = {}): any {
  const defaults = {
    ...AGENT_SESSION_DEFAULTS,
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
    repository: null,
    label: 'billing-api',
    replies: [],
    unseen: false,
    muted: false,
    quiet: false,
    costUsd: null,
  };
  return withFields(defaults, fields);
}

/** An answerable request to run a command. */
export function aRequest({command = 'npm test', ...fields}: any = {}): any {
  const defaults = {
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
  };
  return withFields(defaults, fields, ['context', 'denialNote']);
}

/** A board; `settings` are given as in the settings file. */
export function aBoard({settings = {}, ...fields}: any = {}): any {
  const blank = {
    sessions: [],
    closed: [],
    unattended: 0,
    notes: [],
    muted: false,
    presence: null,
    usage: null,
  };
  return withFields({...blank, settings: settingsSchema.parse(settings)}, fields);
}
