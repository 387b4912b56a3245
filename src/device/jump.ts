// @bundle jump
import {messageOf} from '../core/errors.ts';
import type {TerminalLocation} from '../core/terminal-location.ts';
import type {Session} from '../core/session.ts';
import {shellQuote} from '../core/text.ts';
import {log} from '../store/log.ts';
import {lastJumps, markSeen} from '../store/user-flags.ts';
import type {Run} from '../system/run.ts';
import {createCachedRun} from '../system/cached-run.ts';
import {raiseSeat, type Reach} from './desktop/raise.ts';
import {
  findLocalTerminal,
  type TerminalProcess,
  inspectTerminal,
  inspectTerminalProcess,
} from './terminal/process.ts';
import {terminalOf} from './terminal/terminals.ts';
import {
  askingClient,
  attachCommand,
  lastUsedClient,
  moveClient,
  nearestClient,
  openAttached,
  selectPane,
  showPane,
} from './terminal/tmux/jump.ts';
import {type Client, type Pane, paneOf} from './terminal/tmux/tmux.ts';
import {MAX_NESTING} from './terminal/attached.ts';
import {selectZellijPane, zellijClientOf, type ZellijPane, zellijPaneOf} from './terminal/zellij.ts';

export interface JumpResult {
  /** `window`: the right window is in front, but the tab or pane may be another. */
  reached: 'pane' | 'window' | 'none';
  /** What happened, as a sentence; when nothing was reached, why and what to do. */
  message: string;
  /** No terminal could be opened for it, so a caller that has a terminal of its own should run this there. */
  attach?: TerminalLocation['attach'];
}

type Outcome = Reach & {attach?: TerminalLocation['attach']};

interface Trip {
  session: Session;
  asker: Client | undefined;
  ask: Run;
  depth: number;
}

/**
 * Brings the session's terminal in front of the user who asked, and marks it seen and jumped to. Never throws.
 * In tmux that user is at the client whose tty `BELLBOARD_TMUX_CLIENT` names, or else the one that shows this process.
 */
export async function jumpTo(session: Session): Promise<JumpResult> {
  const outcome = await travel(session).catch((error): Outcome => ({
    reached: 'none',
    why: `${messageOf(error)}.`,
  }));
  const {reached, attach} = outcome;
  if (reached !== 'none' || (attach && process.stdout.isTTY)) markVisit(session);
  return {reached, message: describe(outcome, session.label), ...(attach && {attach})};
}

async function travel(session: Session): Promise<Outcome> {
  const ask = createCachedRun();
  const asker = await askingClient(ask);
  const trip = {session, asker, ask, depth: 0};
  if (session.location?.attach) return reachAttached(session.location.attach, trip);
  const spot = findLocalTerminal(session);
  if (!spot) return {reached: 'none', why: 'Its terminal is not known.'};
  return reach(await inspectTerminal(spot, ask), trip);
}

/** A session with no terminal gets one where the user asked. A click or a hotkey has none, and borrows a tmux client. */
async function reachAttached(attach: NonNullable<TerminalLocation['attach']>, trip: Trip): Promise<Outcome> {
  const {session, asker, ask} = trip;
  const client = asker ?? (process.stdout.isTTY ? undefined : await lastUsedClient(ask));
  if (!client) return handBack(attach);
  await openAttached(session, attach, client, ask);
  if (asker) return {reached: 'pane'};
  return withinOuter(await reach(await inspectTerminalProcess(client.pid, ask), trip), 'tmux');
}

/** Works outwards from a seat: its multiplexer's pane, that multiplexer's terminal, and the window around it. */
async function reach(seat: TerminalProcess, trip: Trip): Promise<Outcome> {
  if (trip.depth > MAX_NESTING) return {reached: 'none', why: 'Its multiplexer is attached inside itself.'};
  const next = {...trip, depth: trip.depth + 1};
  const pane = await paneOf(seat, trip.ask);
  if (pane) return reachTmux(pane, next);
  const zellijPane = await zellijPaneOf(seat, trip.ask);
  if (zellijPane) return reachZellij(zellijPane, seat, next);
  if (seat.env.TMUX_PANE && seat.env.TERM_PROGRAM === 'tmux' && !terminalOf(seat))
    return {
      reached: 'none',
      why: `It is no longer in tmux pane ${seat.env.TMUX_PANE}, or that server does not answer.`,
    };
  return raiseSeat(seat, trip.session.cwd, trip.ask);
}

async function reachTmux(pane: Pane, trip: Trip): Promise<Outcome> {
  const {asker, ask} = trip;
  if (asker?.socket === pane.socket) {
    await showPane(pane, asker, ask);
    return {reached: 'pane'};
  }

  const client = await nearestClient(pane, ask);
  const outer = client && (await reach(await inspectTerminalProcess(client.pid, ask), trip));
  if (asker && (outer?.reached ?? 'none') === 'none') {
    await moveClient(asker, pane);
    return {reached: 'pane'};
  }
  if (!client || !outer) {
    await selectPane(pane);
    return handBack({command: attachCommand(pane), env: {}});
  }
  await showPane(pane, client, ask);
  return withinOuter(outer, `tmux ${pane.name}`);
}

async function reachZellij(pane: ZellijPane, inside: TerminalProcess, trip: Trip): Promise<Outcome> {
  if (pane.focused.length === 0)
    return handBack({command: ['zellij', 'attach', '--', pane.session], env: {}});
  const isSelected = await selectZellijPane(pane);
  const client = await zellijClientOf(pane, inside, trip.ask);
  const outer: Outcome = client
    ? await reach(client, trip)
    : {reached: 'none', why: 'Its window was not found.'};
  if (isSelected) return withinOuter(outer, `zellij ${pane.session}`);
  return {
    reached: outer.reached === 'none' ? 'none' : 'window',
    why: 'Selecting its pane needs zellij 0.44.1 or later.',
  };
}

/** The outcome once a multiplexer's pane is selected, given how far the jump to its terminal got. */
function withinOuter(outer: Outcome, name: string): Outcome {
  if (outer.reached !== 'none' || outer.attach) return outer;
  return {reached: 'pane', note: `It is selected in ${name}, whose window could not be raised.`};
}

function handBack(attach: NonNullable<TerminalLocation['attach']>): Outcome {
  const variables = Object.entries(attach.env).map(([name, value]) => `${name}=${shellQuote(value)}`);
  const command = [...variables, ...attach.command.map(shellQuote)].join(' ');
  return {reached: 'none', why: `No terminal shows it. Open it with: ${command}`, attach};
}

function describe(outcome: Outcome, label: string): string {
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
