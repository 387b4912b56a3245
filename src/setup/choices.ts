import {UserError} from '../core/errors.ts';
import type {Settings} from '../core/settings.ts';
import type {LoadedSettings} from '../settings/model/interpret.ts';
import type {AgentConfig} from './agent-configs.ts';
import {type Change, peekConfigText} from './change.ts';
import {hasOurStatusLine, statusLineChange} from './status-line.ts';
import {listUserKeys, whyNoTmux} from '../device/terminal/tmux/server.ts';
import {findFreeKeys, hasOutdatedBlock, hasTmuxBlock, readChoices} from './tmux-config.ts';
import {type TmuxChoices} from '../device/terminal/tmux/block.ts';
import {confirm, print, say} from '../system/prompts.ts';

/** How to decide on an optional part of setup. */
export interface ExtraOptions {
  /** The flag for this part was given. */
  isWanted: boolean;
  /** The user may be asked. */
  isGuided: boolean;
}

function explainAndConfirm(explanation: string, question: string, suggested = true): Promise<boolean> {
  print();
  say(explanation, 'faint');
  return confirm(question, suggested);
}

/** What to set up in that tmux configuration file; undefined for nothing. An outdated block is renewed with its choices. */
export async function chooseTmux(
  file: string,
  {isWanted, isGuided}: ExtraOptions,
): Promise<TmuxChoices | undefined> {
  const text = peekConfigText(file);
  const outdated = !isWanted && hasOutdatedBlock(text) && readChoices(text);
  if (outdated) {
    const {sidebarKey, backKey} = findFreeKeys(await listUserKeys());
    return {...outdated, sidebarKey, backKey};
  }
  if (!isWanted && (!isGuided || hasTmuxBlock(text))) return undefined;
  const obstacle = await whyNoTmux();
  if (obstacle && isWanted) throw new UserError(`${obstacle} Leave out --tmux.`);
  if (obstacle) return undefined;
  const popup =
    'In tmux, Alt+Z can open the board over your current pane. Two prefix keys can open a sidebar, and take you back after a jump.';
  if (!isWanted && !(await explainAndConfirm(popup, 'Add these keys to tmux?'))) return undefined;

  const focus = 'With focus events, bellboard can tell when you look at a pane, and sends no alert for it.';
  const segment = 'The status bar can show "● 2 need you" while sessions wait for you.';
  return {
    ...findFreeKeys(await listUserKeys()),
    focusEvents: !isGuided || (await explainAndConfirm(focus, 'Turn focus events on?')),
    segment: !isGuided || (await explainAndConfirm(segment, 'Add it to the status bar?')),
  };
}

/** Returns the changes that install the status line, or none if the user does not want it. */
export async function chooseStatusLine(
  agents: AgentConfig[],
  {isWanted, isGuided}: ExtraOptions,
): Promise<Change[]> {
  const obstacle = agents.map(({installer}) => installer.whyNoStatusLine?.()).find(Boolean);
  if (obstacle && isWanted)
    throw new UserError(`${obstacle} Install Git for Windows, or leave out --statusline.`);
  if (obstacle) return [];
  const files = agents.flatMap(({installer, configDir}) => installer.statusLineFile?.(configDir) ?? []);
  const shouldAsk = isGuided && files.some((file) => !hasOurStatusLine(peekConfigText(file)));
  const explanation =
    "Through Claude Code's status line, bellboard can read your usage limits and how full the context is. If you have a status line, it still shows.";
  const isChosen =
    isWanted || (shouldAsk && (await explainAndConfirm(explanation, 'Install the status line?')));
  return isChosen ? files.map(statusLineChange) : [];
}

export async function chooseTint({tint}: Settings): Promise<boolean> {
  const explanation = "Each session's tab or pane can take the colour of its state.";
  return !tint.enabled && explainAndConfirm(explanation, 'Colour your terminals?', false);
}

/** Whether replies are to be on after setup. Once on, they stay on. */
export async function chooseReplies(
  {settings, problems}: LoadedSettings,
  {isWanted, isGuided}: ExtraOptions,
): Promise<boolean> {
  if (settings.privacy === 'strict') {
    if (!isWanted) return false;
    const refusal = 'Replies are off under strict privacy. Leave out --reply, or set `privacy` to "normal".';
    // A mistake in the settings may be what has made privacy strict.
    throw new UserError([...problems, refusal].join('\n'));
  }
  if (isWanted || settings.replies.enabled) return true;
  const explanation =
    'You can reply to a session and stop its turn from the board. This adds about 25 MB to each Claude Code session. ' +
    "The risk is that any program that can write to bellboard's state folder can then prompt your agents as you.";
  return isGuided && explainAndConfirm(explanation, 'Turn on replies?', false);
}
