import {UserError} from '../core/errors.ts';
import type {Settings} from '../core/settings.ts';
import type {AgentHome} from './agent-changes.ts';
import {type Change, peekTarget} from './change.ts';
import {hasOurStatusLine, statusLineChange} from './status-line.ts';
import {listUserKeys, whyNoTmux} from '../device/terminal/tmux/server.ts';
import {bindsUnconditionally, findFreeKeys, hasTmuxBlock, readChoices} from './tmux-config.ts';
import {type TmuxChoices} from '../device/terminal/tmux/block.ts';
import {confirm, print, say} from '../system/prompts.ts';

/** How an extra is decided. */
export interface Mode {
  /** Its flag was given. */
  isWanted: boolean;
  /** The user may be asked. */
  isGuided: boolean;
}

function offer(explanation: string, question: string, suggested = true): Promise<boolean> {
  print();
  say(explanation, 'faint');
  return confirm(question, suggested);
}

/** What to set up in that tmux configuration file; undefined for nothing. An outdated block is renewed with its choices. */
export async function chooseTmux(file: string, {isWanted, isGuided}: Mode): Promise<TmuxChoices | undefined> {
  const text = peekTarget(file);
  if (!isWanted && bindsUnconditionally(text)) return readChoices(text);
  if (!isWanted && (!isGuided || hasTmuxBlock(text))) return undefined;
  const obstacle = await whyNoTmux();
  if (obstacle && isWanted) throw new UserError(`${obstacle} Leave out --tmux.`);
  if (obstacle) return undefined;
  const popup = 'In tmux, one key can open the board over whatever you are doing.';
  if (!isWanted && !(await offer(popup, 'Bind the popup to Alt+Z and a prefix key?'))) return undefined;

  const focus = 'With focus events, bellboard can tell when you look at a pane, and spares you that alert.';
  const segment = 'The status bar can show "● 2 need you", and nothing while nobody does.';
  return {
    ...findFreeKeys(await listUserKeys()),
    focusEvents: !isGuided || (await offer(focus, 'Turn focus events on?')),
    segment: !isGuided || (await offer(segment, 'Add it to the status bar?')),
  };
}

/** The changes that install the status line, if it is taken. */
export async function chooseStatusLine(agents: AgentHome[], {isWanted, isGuided}: Mode): Promise<Change[]> {
  const files = agents.flatMap(({wiring, home}) => wiring.statusLineFile?.(home) ?? []);
  const isOpen = isGuided && files.some((file) => !hasOurStatusLine(peekTarget(file)));
  const explanation =
    "The agent's status line gives exact context and usage limits. A line of your own stays in it.";
  const isTaken = isWanted || (isOpen && (await offer(explanation, 'Install the status line?')));
  return isTaken ? files.map(statusLineChange) : [];
}

/** Whether to switch tint on. */
export async function chooseTint({tint}: Settings): Promise<boolean> {
  const explanation = "Each session's tab or pane can take the colour of its state.";
  return !tint.enabled && offer(explanation, 'Tint your terminals?', false);
}
