import type {Answer, AgentRequest} from '../../../core/request.ts';
import type {Grant} from '../requests/offers.ts';
import {MANUAL_MODE} from '../requests/plan.ts';
import type {ToolInput} from '../transcript/tools.ts';

/** What our hook prints for an answer. It never sets `interrupt`: a late one aborts a command that was approved. */
export function encodeDecision(answer: Answer, request: AgentRequest, input: ToolInput, grants: Grant[]) {
  const decision = toDecision(answer, request, input, grants);
  return JSON.stringify({hookSpecificOutput: {hookEventName: 'PermissionRequest', decision}});
}

function toDecision(answer: Answer, {kind, body}: AgentRequest, input: ToolInput, grants: Grant[]): object {
  switch (answer.decision) {
    case 'deny':
      return {behavior: 'deny', message: answer.message || 'The user denied this request.'};
    case 'allow': {
      const updates = grants.filter((_, index) => answer.offers?.includes(index)).map(({update}) => update);
      if (kind === 'plan' && updates.length === 0) updates.push(MANUAL_MODE);
      return {
        behavior: 'allow',
        // A bare allow is silently ignored for a plan.
        ...(kind === 'plan' && {updatedInput: input}),
        ...(updates.length > 0 && {updatedPermissions: updates}),
      };
    }
    case 'reply': {
      const questions = body.type === 'questions' ? body.questions : [];
      const answers = questions.flatMap(({text, multiple}, index) => {
        const replies = answer.replies[index] ?? [];
        // A list keeps a label with a comma in one piece.
        return replies.length > 0 ? [[text, multiple ? replies : replies.join(', ')] as const] : [];
      });
      return {behavior: 'allow', updatedInput: {...input, answers: Object.fromEntries(answers)}};
    }
  }
}
