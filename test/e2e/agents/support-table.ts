// What bellboard supports in each agent. The suite in this folder runs exactly these scenarios, and `npm run docs`
// writes the same data into docs/agents.md.

/** Each scenario's name, in the order in which they run. */
export const SCENARIOS = {
  turn: '`working`, then `done` with title, model and context',
  permission: '`approval`, and `working` once you allow it in the terminal',
  question: '`question`, answered in the terminal',
  interrupt: '`idle` after Esc',
  error: '`error` after an API error',
  retry: '`working` through a retry',
  subagent: "A subagent and its request on the parent's row",
  allow: 'Allow',
  deny: 'Deny',
  denyWithMessage: 'Deny with a message',
  answer: 'Answer a question',
  reply: 'Reply',
  stop: 'Stop',
  conversation: 'Read the conversation',
  jump: 'Jump',
  kill: 'Closed after `kill -9`',
  resume: 'Resume',
  fork: 'A fork keeps one row',
  compaction: '`compacting`',
  newConversation: 'A new conversation keeps one row',
  usage: 'Usage equals what the API reported',
  headless: 'A headless run is counted and has no row',
  headlessUsage: 'Usage of a headless run',
  exit: 'Gone after a deliberate exit',
  alerts: 'One alert for each need, and none for a headless run',
};

type Scenario = keyof typeof SCENARIOS;

export interface AgentSupport {
  name: string;
  /** The scenarios that are skipped, each with its reason. */
  lacks?: Partial<Record<Scenario, string>>;
  /** How a scenario that runs differs in this agent. */
  notes?: Partial<Record<Scenario, string>>;
}

const OPENCODE_NOTES = {deny: 'ends the turn'};
const NO_INTERFACE = 'jump instead';

export const AGENTS = {
  claude: {name: 'Claude Code', notes: {usage: 'without titles and compactions'}},
  codex: {name: 'Codex', notes: {usage: 'without titles'}},
  opencode1: {
    name: 'OpenCode 1',
    lacks: {headless: '`run` loads no plugin'},
    notes: {...OPENCODE_NOTES, usage: 'without titles'},
  },
  opencode2: {name: 'OpenCode 2', notes: {...OPENCODE_NOTES, usage: 'without titles'}},
  pi: {
    name: 'Pi',
    lacks: {subagent: 'it has none', denyWithMessage: 'its dialogs take none'},
    notes: {permission: "an extension's", question: "an extension's"},
  },
  copilot: {
    name: 'Copilot CLI',
    lacks: {
      allow: NO_INTERFACE,
      deny: NO_INTERFACE,
      denyWithMessage: NO_INTERFACE,
      answer: NO_INTERFACE,
      reply: NO_INTERFACE,
      stop: NO_INTERFACE,
    },
  },
} satisfies Record<string, AgentSupport>;
