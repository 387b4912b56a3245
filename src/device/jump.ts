// @bundle jump
import {showSession} from '../agents/shared/plugin/messages.ts';
import {messageOf} from '../core/errors.ts';
import {isLocal, type Session} from '../core/session.ts';
import {shellQuote} from '../core/text.ts';
import {log} from '../store/log.ts';
import {lastJumps, markSeen} from '../store/user-flags.ts';
import {createCachedRun, type Run} from '../system/run.ts';
import {raiseTerminal, type RaiseResult} from './desktop/raise.ts';
import {
  type AttachCommand,
  findLocalTerminal,
  inspectTerminal,
  inspectTerminalByPid,
  type TerminalProcess,
} from './terminal/process.ts';
import {findTerminalApp} from './terminal/apps/registry.ts';
import {
  findOriginClient,
  tmuxAttachCommand,
  findLastUsedClient,
  moveClient,
  findNearestClient,
  openAttached,
  selectPane,
  showPane,
} from './terminal/tmux/jump.ts';
import {type TmuxClient, type TmuxPane, findPane} from './terminal/tmux/tmux.ts';
import {MAX_NESTING} from './terminal/attached.ts';
import {findHerdrPane, type HerdrPane, listHerdrClients, selectHerdrPane} from './terminal/herdr.ts';
import {selectZellijPane, findZellijClient, type ZellijPane, findZellijPane} from './terminal/zellij.ts';

export interface JumpResult {
  /** `window`: the right window is in front, but the tab or pane may be another. */
  reached: 'pane' | 'window' | 'none';
  /** What happened, as a sentence; when nothing was reached, why and what to do. */
  message: string;
  /** No terminal could be opened for it, so a caller that has a terminal of its own should run this there. */
  attach?: AttachCommand;
}

type JumpOutcome = RaiseResult & {attach?: AttachCommand};

interface JumpContext {
  session: Session;
  originClient: TmuxClient | undefined;
  cachedRun: Run;
  depth: number;
}

/**
 * Brings the session's terminal in front of the user who asked, and marks it seen and jumped to. Never throws.
 * In tmux that user is at the client whose tty `BELLBOARD_TMUX_CLIENT` names, or else the one that shows this process.
 */
export async function jumpTo(session: Session): Promise<JumpResult> {
  const [jumped, isInFront] = await Promise.all([
    jump(session).catch((error) => notReached(`${messageOf(error)}.`)),
    !isLocal(session) || session.process === 'suspended' || showSession(session).catch(() => false),
  ]);
  const outcome: JumpOutcome =
    jumped.reached === 'pane' && !isInFront
      ? {reached: 'window', why: 'Its terminal still shows another session.'}
      : jumped;
  const {reached, attach} = outcome;
  if (reached !== 'none' || (attach && process.stdout.isTTY)) markVisit(session);
  return {reached, message: describe(outcome, session.label), ...(attach && {attach})};
}

async function jump(session: Session): Promise<JumpOutcome> {
  const cachedRun = createCachedRun();
  const originClient = await findOriginClient(cachedRun);
  const context = {session, originClient, cachedRun, depth: 0};
  if (session.location?.attach) return jumpByAttaching(session.location.attach, context);
  const ref = findLocalTerminal(session);
  if (!ref) return notReached('Its terminal is not known.');
  return jumpToTerminal(await inspectTerminal(ref, cachedRun), context);
}

/** A session with no terminal gets one where the user asked. A click or a hotkey has none, and borrows a tmux client. */
async function jumpByAttaching(attach: AttachCommand, context: JumpContext): Promise<JumpOutcome> {
  const {session, originClient, cachedRun} = context;
  const client = originClient ?? (process.stdout.isTTY ? undefined : await findLastUsedClient(cachedRun));
  if (!client) return returnAttachCommand(attach);
  await openAttached(session, attach, client, cachedRun);
  if (originClient) return {reached: 'pane'};
  return afterPaneSelected(await jumpToClient(client, context), 'tmux');
}

async function jumpToClient({pid}: TmuxClient, context: JumpContext): Promise<JumpOutcome> {
  return jumpToTerminal(await inspectTerminalByPid(pid, context.cachedRun), context);
}

/** Works outwards from a process: its multiplexer's pane, that multiplexer's terminal, and the window around it. */
async function jumpToTerminal(terminal: TerminalProcess, context: JumpContext): Promise<JumpOutcome> {
  if (context.depth > MAX_NESTING) return notReached('Its multiplexer is attached inside itself.');
  const next = {...context, depth: context.depth + 1};
  // herdr comes first, because a server that was started in a tmux pane looks like a wrapper inside that pane.
  const herdrPane = await findHerdrPane(terminal);
  if (herdrPane) return jumpToHerdrPane(herdrPane, next);
  const pane = await findPane(terminal, context.cachedRun);
  if (pane) return jumpToTmuxPane(pane, next);
  const zellijPane = await findZellijPane(terminal, context.cachedRun);
  if (zellijPane) return jumpToZellijPane(zellijPane, terminal, next);
  if (terminal.env.TMUX_PANE && terminal.env.TERM_PROGRAM === 'tmux' && !findTerminalApp(terminal))
    return notReached(
      `It is no longer in tmux pane ${terminal.env.TMUX_PANE}, or that server does not answer.`,
    );
  return raiseTerminal(terminal, context.session.cwd, context.cachedRun);
}

async function jumpToTmuxPane(pane: TmuxPane, context: JumpContext): Promise<JumpOutcome> {
  const {originClient, cachedRun} = context;
  if (originClient?.socket === pane.socket) {
    await showPane(pane, originClient, cachedRun);
    return {reached: 'pane'};
  }

  const client = await findNearestClient(pane, cachedRun);
  const outer = client && (await jumpToClient(client, context));
  if (originClient && (outer?.reached ?? 'none') === 'none') {
    await moveClient(originClient, pane, cachedRun);
    return {reached: 'pane'};
  }
  if (!client || !outer) {
    await selectPane(pane);
    return returnAttachCommand({command: tmuxAttachCommand(pane), env: {}});
  }
  await showPane(pane, client, cachedRun);
  return afterPaneSelected(outer, `tmux ${pane.name}`);
}

async function jumpToZellijPane(
  pane: ZellijPane,
  inside: TerminalProcess,
  context: JumpContext,
): Promise<JumpOutcome> {
  if (pane.focused.length === 0)
    return returnAttachCommand({command: ['zellij', 'attach', '--', pane.session], env: {}});
  const isSelected = await selectZellijPane(pane);
  const client = await findZellijClient(pane, inside, context.cachedRun);
  const outer = client ? await jumpToTerminal(client, context) : notReached('Its window was not found.');
  if (isSelected) return afterPaneSelected(outer, `zellij ${pane.session}`);
  return {
    reached: outer.reached === 'none' ? 'none' : 'window',
    why: 'Selecting its pane needs zellij 0.44.1 or later.',
  };
}

async function jumpToHerdrPane(pane: HerdrPane, context: JumpContext): Promise<JumpOutcome> {
  const isSelected = await selectHerdrPane(pane);
  const [client] = await listHerdrClients(pane, context.cachedRun);
  if (!client) return returnAttachCommand({command: ['herdr', '--session', pane.session], env: {}});
  const outer = await jumpToTerminal(client, context);
  if (isSelected) return afterPaneSelected(outer, `herdr ${pane.session}`);
  return {
    reached: outer.reached === 'none' ? 'none' : 'window',
    why: 'herdr did not select its pane. A newer herdr may be needed.',
  };
}

/** The outcome once a multiplexer's pane is selected, given how far the jump to its terminal got. */
function afterPaneSelected(outer: JumpOutcome, name: string): JumpOutcome {
  if (outer.reached !== 'none' || outer.attach) return outer;
  return {reached: 'pane', note: `It is selected in ${name}, whose window could not be raised.`};
}

function notReached(why: string): JumpOutcome {
  return {reached: 'none', why};
}

function returnAttachCommand(attach: AttachCommand): JumpOutcome {
  const variables = Object.entries(attach.env).map(([name, value]) => `${name}=${shellQuote(value)}`);
  const command = [...variables, ...attach.command.map(shellQuote)].join(' ');
  return {reached: 'none', why: `No terminal shows it. Open it with: ${command}`, attach};
}

function describe(outcome: JumpOutcome, label: string): string {
  if (outcome.reached === 'pane') return `Jumped to ${label}.${outcome.note ? ` ${outcome.note}` : ''}`;
  return outcome.reached === 'window' ? `Raised the window of ${label}. ${outcome.why}` : outcome.why;
}

function markVisit(session: Session): void {
  try {
    markSeen(session);
    lastJumps.write(session.id, {atMs: Date.now()});
  } catch (error) {
    log('fault', `jump: ${messageOf(error)}`, session.label);
  }
}
