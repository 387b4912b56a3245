// One conversation in Pi's terminal: what is reported about it, and what can be done to it.
import {UNCONFIRMED} from '../../../approvals/model/reply-status.ts';
import {findSlashCommand} from '../../../core/reply.ts';
import {cleanLine} from '../../../core/text.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {NOTES} from '../../shared/conversation.ts';
import type {PluginActions, Refusal} from '../../shared/plugin/actions.ts';
import {createReport, type SessionReport} from '../../shared/plugin/report.ts';
import {readPrompt} from '../messages.ts';
import type {Context, Events, Pi} from './api.ts';
import {describeDialog} from './describe.ts';
import {trackDialogs} from './dialogs.ts';
import {trackTurns} from './turns.ts';

/** Pi compacts when no more than this is left of the context window, unless its settings say otherwise. */
const RESERVE_TOKENS = 16_384;
/** Pi does not tell the sender of a prompt that it refused it, as it does without a login. */
const START_TIMEOUT_MS = 10 * SECOND_MS;

type Handlers = {[Name in keyof Events]?: (event: Events[Name]) => void};

export type PiSession = ReturnType<typeof openSession>;

export function openSession(pi: Pi, context: Context, key: string, onChange: () => void) {
  const {cwd, sessionManager} = context;
  const transcript = sessionManager.getSessionFile() ?? null;
  const conversationId = sessionManager.getSessionId();
  const report = createReport({key, cwd, conversationId, transcript, isResumable: transcript !== null});
  const turns = trackTurns(cwd, () => sessionManager.getLeafEntry()?.type === 'context_edit');
  const dialogs = trackDialogs(
    cwd,
    (dialog) => (turns.isBusy() ? describeDialog(dialog, turns.listRunning(), cwd) : undefined),
    onChange,
  );
  /** Says what became of the reply that is on its way. */
  let settleReply: ((refusal: Refusal) => void) | undefined;

  function readDetails(): void {
    const {model} = context;
    const {tokens = null, contextWindow = 0} = context.getContextUsage() ?? {};
    const {reserveTokens = RESERVE_TOKENS, modelOverrides} = pi.getSettings?.().compaction ?? {};
    const limit =
      contextWindow - (modelOverrides?.[`${model?.provider}/${model?.id}`]?.reserveTokens ?? reserveTokens);
    report.model = model?.id ?? null;
    report.name = cleanLine(sessionManager.getSessionName() ?? '') || null;
    report.context = tokens ? {tokens, share: limit > 0 ? Math.min(1, tokens / limit) : null} : null;
  }

  const confirmReply = () => settleReply?.(null);

  const handlers: Handlers = {
    input({text, source}) {
      report.title ??= cleanLine(text) || null;
      if (source === 'interactive' || settleReply) report.promptedAtMs = Date.now();
    },
    agent_start: confirmReply,
    session_before_compact: confirmReply,
    turn_end: readDetails,
    agent_settled: readDetails,
    session_compact: readDetails,
    session_tree: readDetails,
    session_info_changed: readDetails,
    model_select: readDetails,
    ui_prompt_start: (event) => dialogs.onPromptStart(event),
    ui_prompt_end: dialogs.onPromptEnd,
  };

  function reply(text: string): Refusal | Promise<Refusal> {
    const command = findSlashCommand(text);
    if (command && command !== '/compact')
      return "Of Pi's commands, only /compact works from here. Type the others in its terminal.";
    turns.noteUserAction();
    return new Promise<Refusal>((resolve) => {
      settleReply = resolve;
      setTimeout(resolve, START_TIMEOUT_MS, UNCONFIRMED).unref();
      // Without `followUp`, Pi would lose the text if the user has just started a turn in the terminal.
      if (!command) return pi.sendUserMessage(text, {deliverAs: 'followUp'});
      const customInstructions = text.trim().slice(command.length).trim() || undefined;
      context.compact({customInstructions, onError: ({message}) => resolve(`Pi refused it: ${message}`)});
    }).finally(() => (settleReply = undefined));
  }

  const actions: PluginActions = {
    answer: (_, request, answer) => dialogs.answer(request.id, answer),
    reply: (_, text) => reply(text),
    stop() {
      context.abort();
      // The turn ends only once its dialogs have closed.
      dialogs.dismiss();
      return null;
    },
  };

  const toReport = (): SessionReport => ({
    ...report,
    ...turns.toReport(),
    requests: dialogs.listRequests(),
    whyNoStop: dialogs.canDismiss() ? null : "Only Pi's terminal can close this dialog and stop the turn.",
  });

  report.title = cleanLine(readPrompt(sessionManager.getEntries().find(readPrompt)) ?? '') || null;
  readDetails();
  dialogs.wrap(context.ui);
  context.ui.onTerminalInput?.(turns.noteUserAction);

  return {
    actions,
    handle<Name extends keyof Events>(name: Name, event: Events[Name]): void {
      (turns.handlers as Handlers)[name]?.(event);
      handlers[name]?.(event);
    },
    toReport,
    /** When its terminal closes, Pi interrupts the turn before it shuts down. That is not how the user left the session. */
    toLastReport(): SessionReport {
      const last = toReport();
      const wasCutOff = last.detail === NOTES.interrupted && Date.now() - last.sinceMs < SECOND_MS;
      return wasCutOff ? {...last, state: 'working'} : last;
    },
  };
}
