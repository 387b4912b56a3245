// Recognises the hook commands that `setup` writes, on any machine and with any launcher.

/** A pattern for one word of a POSIX shell, as `shellQuote` writes it. */
export const SHELL_WORD = String.raw`(?:[\w@%+:,./-]|'[^']*'|\\')+`;
const SH_HOOK = new RegExp(String.raw`^test ! -r (${SHELL_WORD}) \|\| exec /bin/sh \1 hook \S+$`);
const CMD_HOOK = /^cmd \/d \/c if exist ("[^"]+"|\S+) \1 hook \S+$/;
const JSON_STRING = /"(?:[^"\\\n]|\\.)*"/g;

export function unquoteShellWord(word: string): string {
  return word.replace(/'([^']*)'|\\(')/g, '$1$2');
}

/** The launcher that one of our hook commands runs. It is undefined for anyone else's command. */
export function findHookLauncher(command: string): string | undefined {
  const word = SH_HOOK.exec(command)?.[1];
  const file = word ? unquoteShellWord(word) : CMD_HOOK.exec(command)?.[1]?.replaceAll('"', '');
  return file && /[/\\]bellboard(?:\.cmd)?$/.test(file) ? file : undefined;
}

export function isOurHook(command: string, agentId: string): boolean {
  return command.endsWith(` hook ${agentId}`) && findHookLauncher(command) !== undefined;
}

/** Our hook commands for that agent in the text of a JSON file. The file need not parse. */
export function findOurHooks(text: string, agentId: string): string[] {
  return (text.match(JSON_STRING) ?? [])
    .map((quoted) => quoted.slice(1, -1).replace(/\\(["\\/])/g, '$1'))
    .filter((command) => isOurHook(command, agentId));
}
