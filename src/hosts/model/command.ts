/** Another machine, as the settings name it. */
export interface RemoteHost {
  name: string;
  command?: string[];
}

// These options come first, so they override the user's SSH config, which is written for logins.
const SSH_ALWAYS = ['ClearAllForwardings=yes', 'RemoteCommand=none'];
const SSH_IN_BACKGROUND = [
  'BatchMode=yes',
  'RequestTTY=no',
  'ConnectTimeout=15',
  // SSH may use a shared connection but must not start one, since closing that would end the user's own sessions.
  'ControlMaster=no',
  // The connection stays open for weeks, and must not give the host our keys or our display for that long.
  'ForwardAgent=no',
  'ForwardX11=no',
  'PermitLocalCommand=no',
];

/** Adds the options if the program is SSH, also behind `env NAME=VALUE…`. */
function withSshOptions(words: string[], options: string[]): string[] {
  const program = words.findIndex((word) => word !== 'env' && !/^\w+=/.test(word));
  if (!/(?:^|[\\/])ssh(?:\.exe)?$/.test(words[program] ?? '')) return words;
  return words.toSpliced(program + 1, 0, ...[...SSH_ALWAYS, ...options].flatMap((option) => ['-o', option]));
}

/** Docker, Podman and kubectl give a terminal only when asked. An `-i` before their `exec` is another program's. */
function withExecTerminal(words: string[]): string[] {
  const exec = words.indexOf('exec');
  const asksForInput = words.findIndex(
    (word, index) => index > exec && /^(?:-i|--interactive|--stdin)$/.test(word),
  );
  return exec >= 0 && asksForInput >= 0 ? words.with(asksForInput, '-it') : words;
}

/** The words that run bellboard on the host. A command that ends in `stream` names the program itself. */
function bellboardOn({name, command = ['ssh', name]}: RemoteHost): string[] {
  return command.at(-1) === 'stream' ? command.slice(0, -1) : [...command, 'bellboard'];
}

/** The command whose output is the host's stream. */
export function streamCommand(host: RemoteHost): string[] {
  return withSshOptions([...bellboardOn(host), 'stream'], SSH_IN_BACKGROUND);
}

/** The command that opens a session's terminal. Null for an id that could be read as shell syntax or as an option. */
export function remoteAttachCommand(host: RemoteHost, sessionId: string): string[] | null {
  if (!/^\w[\w.-]*$/.test(sessionId)) return null;
  const words = [...bellboardOn(host), 'attach', sessionId];
  return withSshOptions(withExecTerminal(words), ['RequestTTY=force']);
}
