// Hands replies and stops to Claude Code, and writes their receipts.
import {MOVED_ON, NEW_TURN, NO_TURN, STOPPED} from '../../../approvals/model/reply-status.ts';
import type {WaitingReply} from '../../../approvals/replies.ts';
import {messageOf} from '../../../core/errors.ts';
import {findSlashCommand} from '../../../core/reply.ts';
import type {CommandOutcome, Engine} from './api.ts';
import {areRepliesOn, type Context, takeReplies, writeListener, writeOutcome, writeQueued} from './files.ts';

/** An idle session starts on a reply well within this time. */
const QUEUED_AFTER_MS = 400;
/** Long enough for Claude Code to start on whatever the user had queued in the terminal. */
const PROMPT_CHECK_MS = 500;
const COMMAND_START_MS = 300;
const SLASH_COMMAND = /^\/(compact|clear)(?:\s+(.*))?$/s;

/** A reply that was taken, and has not started yet. */
interface QueuedReply {
  context: Context;
  conversationId: string;
  text: string;
  /** It is in Claude Code's own queue. */
  isSubmitted: boolean;
  /** Why it must not start any more. */
  refusal: string | null;
}

/** What the plugin knows about its session. */
export const session = {
  turnId: undefined as string | undefined,
  turnStartedAtMs: 0,
  hasDialog: false,
  runningCommands: new Set<Promise<CommandOutcome>>(),
  repliedAtMs: null as number | null,
};

const queued = new Set<QueuedReply>();
/** Later replies wait for it, which keeps them in order. */
let lastSlashCommand: Promise<unknown> = Promise.resolve();

/** A failure of the plugin must not show in the session. A reply without a receipt shows as refused on the board. */
export function ignore(): void {}

export async function deliverAll($: Engine, context: Context): Promise<void> {
  for (const reply of await takeReplies($, context)) {
    const {id, content} = reply;
    const refusal = await checkTaken($, context, reply);
    if (refusal) await writeOutcome($, context, id, refusal);
    else if (content.kind === 'stop') await writeOutcome($, context, id, await stop($).catch(explain));
    // Not awaited, because a queued reply must not hold up a stop.
    else deliverText($, context, reply, content.text).catch(ignore);
  }
}

async function checkTaken($: Engine, context: Context, reply: WaitingReply): Promise<string | null> {
  const {content, conversationId, sentAtMs} = reply;
  if (conversationId !== (await $.session.id())) return MOVED_ON;
  if (!(await areRepliesOn($, context))) return 'Replies and stops are off.';
  // A stop is meant for the turn that the user saw, and so is a reply that names an episode.
  const isForOneTurn = content.kind === 'stop' || content.episode !== undefined;
  return isForOneTurn && session.turnStartedAtMs > sentAtMs ? NEW_TURN : null;
}

export function cancelQueued(reason: string): void {
  for (const reply of queued) reply.refusal ??= reason;
}

async function stop($: Engine): Promise<string | null> {
  if (!session.turnId) return NO_TURN;
  // Esc discards queued replies too. Otherwise the first of them would start a new turn at once.
  cancelQueued(STOPPED);
  for (const command of session.runningCommands) endIfMovedToBackground($, command).catch(ignore);
  await $.turn.abort({turnId: session.turnId});
  return null;
}

/**
 * Esc ends a running command, but an abort moves it to the background, and its end would start another turn.
 * The `tool.call` handler cannot do this itself: Claude Code denies all calls from an aborted turn.
 */
async function endIfMovedToBackground($: Engine, command: Promise<CommandOutcome>): Promise<void> {
  const {result} = await command;
  if (result?.backgroundedByTurnAbort && result.backgroundTaskId)
    await $.tool.call({tool: 'TaskStop', task_id: result.backgroundTaskId});
}

async function deliverText($: Engine, context: Context, {id, conversationId}: WaitingReply, text: string) {
  const reply: QueuedReply = {context, conversationId, text, isSubmitted: false, refusal: null};
  queued.add(reply);
  const isCommand = text.trimStart().startsWith('/');
  const outcome = lastSlashCommand
    .then(() => (isCommand ? runSlashCommand($, reply) : submitPrompt($, reply)))
    .catch(explain)
    .finally(() => queued.delete(reply));
  if (isCommand) lastSlashCommand = outcome;
  const isLate = $.clock.sleep(QUEUED_AFTER_MS).then(() => true);
  if (await Promise.race([outcome.then(() => false), isLate]))
    await writeQueued($, context, id).catch(ignore);
  await writeOutcome($, context, id, await outcome);
}

/** Claude Code answers when the prompt starts its turn, which may be much later. */
async function submitPrompt($: Engine, reply: QueuedReply): Promise<string | null> {
  if (await findRefusal($, reply)) return reply.refusal;
  reply.isSubmitted = true;
  const {drop} = await $.prompt.submit({text: reply.text, asUser: true});
  return reply.refusal ?? (drop === undefined ? null : explain(drop));
}

/** A command in Claude Code's queue cannot be taken back, so it waits here until the session is at its prompt. */
async function runSlashCommand($: Engine, reply: QueuedReply): Promise<string | null> {
  const [, command, args = ''] = SLASH_COMMAND.exec(reply.text.trim()) ?? [];
  // Claude Code refuses every prompt from a plugin that starts with a slash.
  if (!findSlashCommand(reply.text))
    return 'Claude Code takes no reply that starts with a path. Put a word before it.';
  if (!command)
    return "Of Claude Code's commands, only /compact and /clear work from here. Type the others in its terminal.";
  const isBusy = () => session.turnId !== undefined || session.hasDialog;
  while (isBusy() && !reply.refusal) {
    while (isBusy() && !reply.refusal) await $.clock.sleep(PROMPT_CHECK_MS);
    await $.clock.sleep(PROMPT_CHECK_MS);
  }
  if (await findRefusal($, reply)) return reply.refusal;
  // A refusal comes at once, but success only when the command has ended, and a compaction takes minutes.
  await Promise.race([$.command.run({command, args}), $.clock.sleep(COMMAND_START_MS)]);
  return null;
}

async function findRefusal($: Engine, reply: QueuedReply): Promise<string | null> {
  if (reply.conversationId !== (await $.session.id())) reply.refusal ??= MOVED_ON;
  return reply.refusal;
}

/**
 * Gives the reason why a prompt that is about to start must not, or null. Claude Code keeps a queued prompt across
 * `/clear` and `/resume`, and would give it to the new conversation.
 */
export async function checkEnteringPrompt($: Engine, text: string): Promise<string | null> {
  const reply = [...queued].find((each) => each.isSubmitted && each.text.trim() === text.trim());
  if (!reply) return null;
  const refusal = await findRefusal($, reply);
  // From here on, a stop is too late to cancel it.
  queued.delete(reply);
  if (refusal) return refusal;
  session.repliedAtMs = Date.now();
  await writeListener($, reply.context, session.repliedAtMs).catch(ignore);
  return null;
}

/** Claude Code's own reason for a refusal, as a sentence for the user. */
function explain(cause: unknown): string {
  const reason = messageOf(cause);
  if (reason.includes('nobody has sent input since'))
    return 'After Esc, Claude Code takes the next prompt only from its own terminal.';
  if (reason.includes('removed from the queue')) return 'It was removed from the queue in the terminal.';
  return `Claude Code refused it: ${reason.replace(/^(HooksError: )?bellboard: /, '')}`;
}
