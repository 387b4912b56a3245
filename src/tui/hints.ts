import type {AgentRequest} from '../core/request.ts';
import {isInTurn, needsYou, type Session} from '../core/session.ts';
import {cleanLine} from '../core/text.ts';
import {findDraft} from './drafts.ts';
import {currentReport, findOpenRequest, type Model, selectedClosed} from './model.ts';

interface HintContext {
  model: Model;
  session: Session | undefined;
  request: AgentRequest | undefined;
  /** The page is longer than the screen. */
  scrolls: boolean;
}

export interface Hint {
  /** A narrow footer drops the hints with the highest rank first. */
  rank: number;
  /** The word beside the key. A falsy result hides the hint. */
  label: (context: HintContext) => string | false | undefined;
  /** The keys as the footer writes them, where that differs from the help. */
  shown?: string;
}

const hint = (rank: number, label: Hint['label'], shown?: string): Hint => ({rank, label, shown});

const isOpen = (request: AgentRequest | undefined): request is AgentRequest => request?.status === 'open';

function canResume(model: Model): boolean {
  if (model.view.name !== 'usage') return selectedClosed(model) !== undefined;
  return model.view.page === 'sessions' && !!currentReport(model)?.report?.sessions[model.scroll];
}

function allowHint({model, request}: HintContext): string | false {
  if (!isOpen(request)) return findOpenRequest(model) !== undefined && 'next request';
  if (request.kind === 'question') return 'answer';
  if (!model.visible?.whole) return model.view.name === 'list' ? 'read' : 'next page';
  if (request.kind !== 'plan') return 'allow';
  const mode = request.context?.mode;
  return mode ? `approve in ${cleanLine(mode, 12)} mode` : 'approve';
}

function currentQuestion({model: {view}, request}: HintContext) {
  return view.name === 'question' && request?.body.type === 'questions'
    ? request.body.questions[view.index]
    : undefined;
}

function isMultiple(context: HintContext): boolean {
  return context.model.view.name === 'always' || currentQuestion(context)?.multiple === true;
}

function confirmHint(context: HintContext): string {
  if (context.model.view.name === 'always') return 'confirm';
  return isMultiple(context) ? 'done' : 'choose';
}

function submitHint({model: {view}}: HintContext): string | false {
  if (view.name === 'answer' && view.index < view.choices.length - 1) return 'next question';
  return view.name !== 'requestClosed' && (view.name === 'filter' ? 'keep' : 'send');
}

function explainHint({request}: HintContext): string | false {
  if (!isOpen(request)) return false;
  if (request.body.type === 'questions') return !request.body.questions[0]?.isChoiceOnly && 'type';
  return request.takesMessage && (request.kind === 'plan' ? 'comment' : 'say why');
}

function backHint({model}: HintContext): string | false {
  if (model.replyField?.text) return 'keep as a draft';
  return model.view.name === 'list' && !model.replyField ? model.filter !== '' && 'clear filter' : 'back';
}

function replyHint({model, session}: HintContext): string | false {
  if (!session || session.whyNoReply || session.state === 'approval' || session.state === 'question')
    return false;
  return findDraft(model, session) ? 'edit draft' : 'reply';
}

export const HINTS = {
  allow: hint(0, allowHint),
  deny: hint(0, ({request}) => isOpen(request) && (request.kind === 'permission' ? 'deny' : 'decline')),
  confirm: hint(0, confirmHint),
  submit: hint(0, submitHint),
  tick: hint(1, (context) => isMultiple(context) && 'tick'),
  write: hint(3, (context) => !currentQuestion(context)?.isChoiceOnly && 'type'),
  help: hint(1, ({model}) => model.view.name === 'list' && 'keys'),
  back: hint(1, backHint),
  newLine: hint(3, () => 'new line'),
  reply: hint(2, replyHint),
  stop: hint(
    3,
    ({session}) =>
      session &&
      (isInTurn(session) || session.continuesAtMs !== null) &&
      session.whyNoStop === null &&
      'stop',
  ),
  jump: hint(2, ({model, session}) => (session ? 'jump' : canResume(model) && 'resume')),
  ends: hint(2, ({scrolls}) => scrolls && 'start, end'),
  setup: hint(2, ({model}) => model.board.notes.some(({id}) => id === 'setup') && 'set up'),
  explain: hint(3, explainHint),
  always: hint(
    3,
    ({model, request}) =>
      isOpen(request) &&
      request.offers.length > 0 &&
      model.visible?.whole &&
      (request.kind === 'plan' ? 'other mode' : 'always'),
  ),
  open: hint(4, ({model}) => model.view.name === 'list' && model.selectedId !== null && 'open'),
  queue: hint(3, ({session}) => (session?.requests.length ?? 0) > 1 && 'queue'),
  muteAll: hint(4, ({model}) => model.board.muted && 'unmute all'),
  move: hint(4, ({model: {view}, scrolls}) =>
    'cursor' in view || view.name === 'question' ? 'move' : scrolls && 'scroll',
  ),
  previousQuestion: hint(4, ({model: {view}}) => view.name === 'question' && view.index > 0 && 'previous'),
  quit: hint(5, ({model}) => model.view.name === 'list' && 'quit'),
  nextNeed: hint(
    3,
    ({model, session}) =>
      model.board.sessions.some((other) => other !== session && (needsYou(other) || other.unseen)) && 'next',
  ),
  seen: hint(6, ({session, request}) => session?.unseen && !request && 'seen'),
  dismiss: hint(3, ({model}) => selectedClosed(model) && 'dismiss'),
  mute: hint(7, ({session}) => session && (session.muted ? 'unmute' : 'mute')),
  filter: hint(8, ({model}) => model.selectedId !== null && 'filter'),
  info: hint(9, ({model, session}) => model.view.name === 'list' && session && 'info'),
  grouping: hint(
    10,
    ({model}) => model.board.sessions.length > 1 && (model.grouping === 'urgency' ? 'group' : 'ungroup'),
  ),
  usage: hint(9, () => 'usage'),
  // These are one list, because the footer orders the usage view's keys differently from the help.
  usageView: [
    hint(3, () => 'page', 'tab'),
    hint(3, () => 'span', '1-4'),
    hint(3, ({scrolls}) => scrolls && 'scroll', 'j k'),
    hint(3, () => 'earlier, later', '[ ]'),
    hint(3, () => 'days', '+ -'),
  ],
};
