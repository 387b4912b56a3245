import {fieldsToShow, type AgentRequest, type RequestBody} from '../../core/request.ts';
import {findRisks, type RiskMatch} from './risks.ts';
import type {Settings} from '../../core/settings.ts';
import {cleanLine, reveal} from '../../core/text.ts';

// Every frame asks for these again.
const found = new WeakMap<RequestBody, {settings: object; matches: RiskMatch[]}>();

export function findRiskMatches({body}: AgentRequest, {approvals}: Settings): RiskMatch[] {
  if (body.type !== 'command') return [];
  const known = found.get(body);
  if (known?.settings === approvals.risks) return known.matches;
  const matches = findRisks(body.command, approvals.risks);
  found.set(body, {settings: approvals.risks, matches});
  return matches;
}

/** The names of a request's risk flags and warnings. Whatever shows only its summary must mark it if there are any. */
export function listFlags(request: AgentRequest, settings: Settings): string[] {
  const risks = findRiskMatches(request, settings).map(({name}) => name);
  const warnings = request.context?.warnings.map(({flag}) => flag) ?? [];
  return [...new Set([...risks, ...warnings])].map((flag) => cleanLine(flag, 40));
}

/** The name of each risk flag. In a command of several lines it also says where, as in "force-push (line 12)". */
export function riskLabels(request: AgentRequest, settings: Settings): string[] {
  const {body} = request;
  const matches = findRiskMatches(request, settings);
  return [...new Set(matches.map(({name}) => name))].map((flag) => {
    if (body.type !== 'command' || !body.command.includes('\n')) return cleanLine(flag, 40);
    const lines = [...new Set(matches.filter(({name}) => name === flag).map(({line}) => line))];
    const listed = [...lines.slice(0, 3), ...(lines.length > 3 ? ['…'] : [])].join(', ');
    return `${cleanLine(flag, 40)} (${lines.length > 1 ? 'lines' : 'line'} ${listed})`;
  });
}

/**
 * True for a command that its summary shows exactly, with no flag, no warning and no other input that changes what
 * runs. Whoever has read the whole summary has then read the whole request.
 */
export function isShortPlainCommand(request: AgentRequest, settings: Settings): boolean {
  const {body, summary} = request;
  return (
    body.type === 'command' &&
    body.command === summary &&
    reveal(summary) === summary &&
    fieldsToShow(request).every((field) => isRemark(body, field)) &&
    listFlags(request, settings).length === 0
  );
}

/** True for a field that only explains a command, and changes nothing about what runs. Codex calls it `reason`. */
export function isRemark(body: RequestBody, {name}: {name: string}): boolean {
  return body.type === 'command' && (name === 'description' || name === 'reason');
}
