/** A multiplexer sets these in each pane. */
export const PANE_VARIABLES = [
  'TMUX',
  'TMUX_PANE',
  'ZELLIJ_SESSION_NAME',
  'ZELLIJ_PANE_ID',
  'HERDR_SOCKET_PATH',
  'HERDR_PANE_ID',
] as const;

/** The only variables that are kept from a session's environment: they say which terminal it runs in. */
export const TERMINAL_VARIABLES = [
  'TERM',
  'TERM_PROGRAM',
  'TERM_PROGRAM_VERSION',
  'LC_TERMINAL',
  ...PANE_VARIABLES,
  'KITTY_WINDOW_ID',
  'KITTY_LISTEN_ON',
  'WEZTERM_PANE',
  'WEZTERM_UNIX_SOCKET',
  'ITERM_SESSION_ID',
  'WARP_FOCUS_URL',
  'CMUX_SURFACE_ID',
  'KONSOLE_DBUS_SERVICE',
  'KONSOLE_DBUS_SESSION',
  'WT_SESSION',
  'WINDOWID',
  'XTERM_VERSION',
  'VTE_VERSION',
  'ALACRITTY_WINDOW_ID',
  'TERMINAL_EMULATOR',
  'CURSOR_TRACE_ID',
  'VSCODE_GIT_ASKPASS_NODE',
  'VSCODE_CODE_CACHE_PATH',
  '__CFBundleIdentifier',
  'SSH_TTY',
] as const;

export type TerminalEnv = Partial<Record<(typeof TERMINAL_VARIABLES)[number], string>>;

export interface TerminalLocation {
  env: TerminalEnv;
  /** The process that sits in the terminal. */
  pid: number | null;
  /** For people, such as "tmux work %3". */
  name: string | null;
  /** The terminal shows another of its sessions now, so whoever looks at it does not see this one. */
  isBehind?: true;
  /** For a session with no terminal on this machine: the command that opens one. Never built from remote input. */
  attach: {command: string[]; env: Record<string, string>; cwd?: string} | null;
}

export function pickTerminalEnv(env: Record<string, string | undefined>): TerminalEnv {
  return Object.fromEntries(TERMINAL_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/** Pane ids repeat across tmux servers, so a pane is known only together with its socket. */
export function findTmuxPane({TMUX, TMUX_PANE}: TerminalEnv): {socket: string; pane: string} | null {
  const socket = TMUX?.replace(/,\d+,-?\d+$/, '');
  return socket && TMUX_PANE && /^%\d+$/.test(TMUX_PANE) ? {socket, pane: TMUX_PANE} : null;
}

/** The location of a process with this environment. */
export function createLocation(env: TerminalEnv, pid: number | null): TerminalLocation {
  const pane = findTmuxPane(env)?.pane;
  const program = env.TERM_PROGRAM === 'ghostty' && env.CMUX_SURFACE_ID ? 'cmux' : env.TERM_PROGRAM;
  return {env, pid, name: pane ? `tmux ${pane}` : (program ?? null), attach: null};
}
