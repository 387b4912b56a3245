import {riskLabels} from '../../approvals/model/flags.ts';
import {type Alert, describePrompt} from '../../core/alert.ts';
import type {Board} from '../../core/board.ts';
import type {AgentRequest, Answer} from '../../core/request.ts';
import {isLocal, nameOf, type Session} from '../../core/session.ts';
import type {Settings} from '../../core/settings.ts';
import {cleanLine, reveal} from '../../core/text.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {formatLimits} from '../../usage/model/format.ts';
import {formatPushRequest, withholdsLines} from './request-text.ts';

/** With title and buttons, the whole message then stays under what Firebase passes on uncut. */
const MAX_TEXT_BYTES = 1800;
const MAX_BUTTONS = 3;
const CUT = '…\n(Shortened. The rest is in the terminal.)';

const PRIORITY = {need: 4, done: 3, notice: 3};
const TERSE = {need: 'Waiting for you.', done: 'Ready for you.', notice: 'See the board.'};

/** A button, with the answer or the reply that it sends. */
export type ButtonChoice = {label: string; answer: Answer} | {label: string; reply: string};

const DENY: ButtonChoice = {label: 'Deny', answer: {decision: 'deny'}};

/** How much a push may say. */
export function allowedDetail({privacy, phone}: Settings): Settings['phone']['detail'] {
  return privacy === 'strict' ? 'terse' : phone.detail;
}

export function allowsButtons({privacy, phone, approvals}: Settings): boolean {
  return phone.approvals && approvals.enabled && privacy !== 'strict';
}

/** The replies that a push may offer. */
export function listOfferedReplies(settings: Settings): string[] {
  return allowsButtons(settings) && settings.replies.enabled ? settings.phone.replies : [];
}

/** Whether a push for this request carries buttons. */
export function takesTaps(request: AgentRequest, settings: Settings): boolean {
  return allowsButtons(settings) && request.status === 'open';
}

/** The push for an alert, which may be about one of its session's requests. */
export function composePush(alert: Alert, request: AgentRequest | undefined, board: Board) {
  const {settings} = board;
  const detail = allowedDetail(settings);
  const hasButtons = request !== undefined && takesTaps(request, settings);
  let text = (detail === 'full' && alert.body) || TERSE[alert.level];
  const replies = alert.takesReply ? listOfferedReplies(settings) : [];
  let choices = hasButtons ? [DENY] : replies.map((reply) => ({label: headerText(reply, 24), reply}));
  if (request && detail !== 'terse') {
    text = warnedText(request, settings);
    if (hasButtons && fits(text) && !withholdsLines(request)) [text, choices] = withChoices(text, request);
  }
  const denialNote = choices.includes(DENY) ? cleanLine(request?.denialNote ?? '', 160) : '';
  const title = composeTitle(alert, request);
  const limits = settings.phone.limits ? limitsLine(alert.session, board) : '';
  return {
    title: headerText(detail === 'terse' ? terseTitle(title, alert.session) : title, 80),
    message: [shorten(text), denialNote, limits].filter(Boolean).join('\n\n'),
    priority: PRIORITY[alert.level],
    choices,
  };
}

/** The alert's title is that of the first request in a queue, and a later one may be of another kind. */
function composeTitle({title, session}: Alert, request: AgentRequest | undefined): string {
  if (!session || !request) return title;
  return `${nameOf(session)} ${describePrompt(request.kind === 'question', request)}`;
}

/** A title names the session by its label, which may hold a branch, a folder or a host. */
function terseTitle(title: string, session: Session | null): string {
  if (!session) return title;
  const name = title.includes(nameOf(session)) ? nameOf(session) : session.label;
  return title.replace(name, () => session.project);
}

/** Warnings go first, since a notification shows only its first lines until it is opened. */
function warnedText(request: AgentRequest, settings: Settings): string {
  const risks = riskLabels(request, settings);
  const text = formatPushRequest(request);
  const isLong = text.length > 300 || text.split('\n').length > 6;
  const warnings = isLong ? [...risks, 'long: open it and read to the end'] : risks;
  return [...warnings.map((warning) => `! ${warning}`), text].join('\n');
}

/** The buttons for a request that is shown whole, and the text with what they need explained. */
function withChoices(text: string, {body, offers}: AgentRequest): [string, ButtonChoice[]] {
  if (body.type === 'questions') {
    const [question, another] = body.questions;
    if (!question?.options.length || another || question.multiple) return [text, [DENY]];
    const choices = question.options.slice(0, MAX_BUTTONS).map(({label}, index): ButtonChoice => ({
      label: headerText(`${index + 1}. ${label}`, 24),
      answer: {decision: 'reply', replies: [[label]]},
    }));
    return [text, choices];
  }
  const choices: ButtonChoice[] = [{label: 'Allow', answer: {decision: 'allow'}}, DENY];
  const rules = offers.filter(({kind}) => kind === 'rule');
  const explained = `${text}\n\nAlways: ${reveal(rules.map((rule) => rule.text).join('; '))}`;
  if (rules.length === 0 || !fits(explained)) return [text, choices];
  const answer: Answer = {decision: 'allow', offers: rules.map((rule) => offers.indexOf(rule))};
  return [explained, [...choices, {label: 'Always', answer}]];
}

/** Shows only the session's own account, since naming several would give away their folders. */
function limitsLine(session: Session | null, {usage}: Board): string {
  const own = (usage?.limits ?? []).filter(
    ({account}) => session && isLocal(session) && account === session.configDir,
  );
  return formatLimits(own, Date.now());
}

/** The server decodes `=?UTF-8?B?…?=` in titles and labels, which would bring back what cleaning took out. */
function headerText(text: string, maxLength: number): string {
  return cleanLine(text, maxLength).replaceAll('=?', '= ?');
}

/** The server writes `<`, `>` and `&` as six-byte escapes. */
function fits(text: string): boolean {
  return Buffer.byteLength(JSON.stringify(text).replace(/[<>&]/g, '\\u0000')) <= MAX_TEXT_BYTES;
}

function shorten(text: string): string {
  if (fits(text)) return text;
  let kept = Array.from(text.slice(0, MAX_TEXT_BYTES));
  while (!fits(kept.join('') + CUT)) kept = kept.slice(0, Math.floor(kept.length * 0.9));
  return kept.join('') + CUT;
}

/** What all channels to the phone have in common. */
export function phoneAbilities(settings: Settings) {
  const showsText = allowedDetail(settings) !== 'terse';
  return {group: 'phone', remote: true, showsText, minTurnMs: 5 * MINUTE_MS} as const;
}
