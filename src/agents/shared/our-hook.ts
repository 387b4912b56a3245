// Recognises the hook commands that `setup` writes, on any machine and with any launcher.

/** A pattern for one word of a POSIX shell, as `shellQuote` writes it. */
export const SHELL_WORD = String.raw`(?:[\w@%+:,./-]|'[^']*'|\\')+`;
const SH_HOOK = new RegExp(String.raw`^test ! -r (${SHELL_WORD}) \|\| exec /bin/sh \1 hook \S+$`);
const CMD_HOOK = /^cmd(?:\.exe)? \/d \/c if exist ("[^"]+"|\S+) \1 hook \S+$/;
const JSON_STRING = /"(?:[^"\\\n]|\\.)*"/g;

/** The script for `node -e` in a hook that runs without a shell. A missing launcher is a silent success. */
export const LOAD_LAUNCHER = 'try{require(process.argv[1])}catch{}';

/** What an agent runs for a hook. With `args`, the agent starts the program `command` without a shell. */
export interface HookCommand {
  command: string;
  args?: string[];
}

export function unquoteShellWord(word: string): string {
  return word.replace(/'([^']*)'|\\(')/g, '$1$2');
}

/** The launcher that one of our hook commands runs. It is undefined for anyone else's command. */
export function findHookLauncher({command, args}: HookCommand): string | undefined {
  if (args?.[1] === LOAD_LAUNCHER) return args[2]?.match(/^.*[/\\]bellboard\.cjs$/)?.[0];
  const word = SH_HOOK.exec(command)?.[1];
  const file = word ? unquoteShellWord(word) : CMD_HOOK.exec(command)?.[1]?.replaceAll('"', '');
  return file && /[/\\]bellboard(?:\.cmd)?$/.test(file) ? file : undefined;
}

export function isOurHook(command: string, agentId: string): boolean {
  return command.endsWith(` hook ${agentId}`) && findHookLauncher({command}) !== undefined;
}

/** The launcher of each of our hooks for that agent in the text of a JSON file. The file need not parse. */
export function findOurHooks(text: string, agentId: string): string[] {
  const strings = (text.match(JSON_STRING) ?? []).map((quoted) =>
    quoted.slice(1, -1).replace(/\\(["\\/])/g, '$1'),
  );
  return strings.flatMap((string, index) => {
    if (isOurHook(string, agentId)) return findHookLauncher({command: string}) ?? [];
    if (string !== LOAD_LAUNCHER || strings[index + 2] !== agentId) return [];
    return findHookLauncher({command: '', args: strings.slice(index - 1, index + 3)}) ?? [];
  });
}
