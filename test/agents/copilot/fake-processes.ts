/** By pid: each Copilot process that runs in a replay. `start` differs from one replay to the next. */
export const running = new Map<number, {args: string[]; start: string}>();

const readAllArguments = (pid) => ['copilot', ...(running.get(pid)?.args ?? [])];

/** Replaces the functions of `system/process` that the source uses. Every process has a terminal. */
export const fakeProcesses = {
  findWriterOf: (_file, pid) => running.get(pid) && {pid, start: running.get(pid)?.start, domain: null},
  livenessOf: ({pid, start}) => (pid === process.pid || running.get(pid)?.start === start ? 'alive' : 'dead'),
  readAllArguments,
  readCommandLine: (pid) => readAllArguments(pid).join(' '),
  readInteractiveCwd: () => '/home/dev/proj',
  describeTerminalProcess: () => ({env: {TMUX: '/tmp/tmux,1,0', TMUX_PANE: '%3'}}),
};
