// Helpers that turn a hook's payload into events and requests.
import {listRisks} from '../../approvals/model/risks.ts';
import type {AgentRequest} from '../../core/request.ts';
import {cleanLine} from '../../core/text.ts';
import type {Settings} from '../../core/settings.ts';

/** Conversation text as it may be stored: empty under strict privacy. */
export function keepUnlessStrict(text: string, settings: Settings): string {
  return settings.privacy === 'strict' ? '' : text;
}

/** The `riskyCommand` event for a command that is about to run, if it is risky and that alert is on. */
export function detectRiskyCommand(
  command: string,
  atMs: number,
  settings: Settings,
): {riskyCommand?: {atMs: number; text: string}} {
  const risks = settings.alerts.events.riskyCommand ? listRisks(command, settings.approvals.risks) : [];
  if (risks.length === 0) return {};
  const line = [risks.join(', '), keepUnlessStrict(command, settings)].filter(Boolean).join(': ');
  return {riskyCommand: {atMs, text: cleanLine(line)}};
}

/** Entries of a tool's input as the fields of a request. */
export function toRequestFields(entries: [string, unknown][]): AgentRequest['fields'] {
  return entries.map(([name, value]) => ({
    name,
    value: typeof value === 'string' ? value : JSON.stringify(value, null, 2),
  }));
}

/** The content of a request, without its status. */
export type Description = Pick<AgentRequest, 'kind' | 'tool' | 'summary' | 'body' | 'fields' | 'context'>;

/** Creates a request with the status `terminal-only`. */
export function createRequest(description: Description, id: string, openedAtMs: number): AgentRequest {
  return {
    ...description,
    offers: [],
    takesMessage: false,
    status: 'terminal-only',
    whyNot: null,
    id,
    openedAtMs,
    subagent: null,
  };
}
