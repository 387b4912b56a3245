import {TERMINAL_VARIABLES} from '../../../core/terminal-location.ts';
import {createCachedRun, requireOutput} from '../../../system/run.ts';
import type {AttachCommand} from '../process.ts';
import {findOriginClient, windowName} from './jump.ts';
import {rememberOrigin} from './origins.ts';
import {tmux, tmuxByStdin, tmuxText} from './tmux.ts';

/** These describe this process's own terminal and shell, so they would be wrong in another window. */
const OWN_VARIABLES = /^(?:TERM|TMUX|TMUX_PANE|BELLBOARD_TMUX_CLIENT|PWD|OLDPWD|SHLVL|COLUMNS|LINES|_)$/;

/**
 * Runs a command in a new window of the tmux session that the user is in, with this process's environment, and gives
 * the pid of the window's process.
 */
export async function openWindow(
  socket: string,
  {command, env, cwd = '.'}: AttachCommand,
  {name, isSelected}: {name: string; isSelected: boolean},
): Promise<number> {
  const cachedRun = createCachedRun();
  const client = await findOriginClient(cachedRun);
  if (client && isSelected) await rememberOrigin(client, cachedRun);
  const session = client?.session ?? (await findOwnSession(socket));
  const terminalVariables: readonly string[] = TERMINAL_VARIABLES;
  const variables = Object.entries({...process.env, ...env})
    .filter(([key]) => !OWN_VARIABLES.test(key) && !terminalVariables.includes(key))
    .flatMap(([key, value]) => ['-e', `${key}=${value}`]);
  const lastWindow = `${session}:{end}`;
  const place = [
    '-a',
    '-t',
    lastWindow,
    '-n',
    windowName(name),
    '-c',
    // tmux takes "##[" for a style and keeps both signs. It would then not find the folder, and use another.
    tmuxText(cwd).replaceAll('#[', '##{l:[}'),
    ...(isSelected ? [] : ['-d']),
  ];
  // The variables can hold keys, so they go on standard input. Given several words, tmux runs them without a shell.
  const newWindow = ['new-window', ...place, ...variables, '-P', '-F', '#{pane_pid}', '--', ...command];
  // Otherwise an agent that fails to start would take its error message with it.
  const keepOnFailure = ['set-option', '-p', '-t', lastWindow, 'remain-on-exit', 'failed'];
  return Number(requireOutput(await tmuxByStdin(socket, newWindow, keepOnFailure)));
}

async function findOwnSession(socket: string): Promise<string> {
  const pane = process.env.TMUX_PANE ? ['-t', process.env.TMUX_PANE] : [];
  return requireOutput(await tmux(socket, ['display-message', '-p', ...pane, '#{session_id}']));
}
