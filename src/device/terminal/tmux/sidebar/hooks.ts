// The tmux hooks that wake the sidebar, and that clean up after it however it ended.
import {shellQuote} from '../../../../core/text.ts';
import {joinCommands, OPTIONS, quoteTmux, tmux, tmuxText} from '../tmux.ts';
import {sidebarCommand} from './command.ts';
import type {TmuxWindow} from './windows.ts';

/** A hook is an array of commands. The user's own entries count up from 0, so they never reach this index. */
const INDEX = 7319;

const HOOKS = [
  'session-window-changed',
  // A session's own hook hides the global hook of the same name, so a change of window is heard in two ways.
  'after-select-window',
  'client-session-changed',
  'client-detached',
  'window-layout-changed',
  'window-pane-changed',
  'window-unlinked',
].map((name) => `${name}[${INDEX}]`);

/** A process ignores this signal by default, so it harms neither a sidebar that is starting nor any other process. */
export const WAKE_SIGNAL = 'SIGURG';

/** A tmux format that gives the sidebar's pid, and nothing when no pane is the sidebar. */
const SIDEBAR_PID = `#{S:#{W:#{P:#{?${OPTIONS.sidebar},#{pane_pid} ,}}}}`;

/** tmux would show any output, or a failure, on top of a pane. */
const runQuietly = (script: string): string[] => ['run-shell', '-b', `${script} >/dev/null 2>&1; true`];

export const WAKE_COMMAND = runQuietly(`kill -s URG ${SIDEBAR_PID}`);

/** Removes the options that an open sidebar keeps in the server. */
export const FORGET_COMMANDS = [OPTIONS.sidebarCleanup, OPTIONS.sidebarClient].map((option) => [
  'set-option',
  '-gu',
  option,
]);

const REMOVE_HOOKS = HOOKS.map((hook) => ['set-hook', '-gu', hook]);

/** Takes the hooks away, and runs the cleanup that the sidebar stored last. It needs no process of ours. */
const CLEANUP_COMMANDS = [...REMOVE_HOOKS, ['run-shell', '-C', `#{${OPTIONS.sidebarCleanup}}`]];

const ON_EVENT = quoteTmux([
  'if-shell',
  '-F',
  SIDEBAR_PID,
  quoteTmux(WAKE_COMMAND),
  joinCommands(CLEANUP_COMMANDS),
]);

/** The sidebar's last commands can reach tmux after its pane was killed. They must not undo the cleanup. */
export const whileOpen = (commands: string[][]): string[] => [
  'if-shell',
  '-F',
  SIDEBAR_PID,
  joinCommands(commands),
];

/** The text of a tmux configuration that adds the hooks. */
export const ADD_HOOKS = HOOKS.map(
  (hook) => `${quoteTmux(whileOpen([['set-hook', '-g', hook, ON_EVENT]]))}\n`,
).join('');

/** The client that the sidebar follows, and whether its hooks are there: a `set-hook` without `-a` removes them. */
export async function readSidebarOptions(socket: string) {
  const {stdout} = await tmux(
    socket,
    ['display-message', '-p', `#{${OPTIONS.sidebarClient}}`],
    ['show-hooks', '-g'],
    ['show-hooks', '-gw'],
  );
  return {clientTty: stdout.split('\n', 1)[0], hasHooks: HOOKS.every((hook) => stdout.includes(`\n${hook}`))};
}

/** What tmux runs once the sidebar's pane is gone. If the whole window was killed, the sidebar opens again. */
export function formatCleanup({id, panes}: TmuxWindow, restore: string[][]): string {
  const inWindow = (format: string) => `#{S:#{W:#{?#{==:#{window_id},${id}},${format},}}}`;
  const otherPanes = panes.flatMap((each) => (each.isSidebar ? [] : `${each.id} `)).join('');
  const hasSamePanes = inWindow(`#{?#{==:#{P:#{pane_id} },${otherPanes}},1,}`);
  const client = `"BELLBOARD_TMUX_CLIENT=#{${OPTIONS.sidebarClient}}"`;
  const reopen = runQuietly(`env ${client} ${tmuxText(sidebarCommand().map(shellQuote).join(' '))}`);
  return joinCommands([
    ['if-shell', '-F', inWindow('1'), '', quoteTmux(reopen)],
    ...FORGET_COMMANDS,
    ['if-shell', '-F', hasSamePanes, joinCommands(restore)],
  ]);
}
