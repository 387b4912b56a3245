import {shellQuote} from '../core/text.ts';

export interface LauncherTarget {
  node: string;
  /** The runtime's folder. */
  folder: string;
  /** The variables that locate our folders, as setup saw them. An unset variable is null. */
  env: Record<string, string | null>;
}

/** What a launcher sets. It leaves `XDG_*` alone, since the user's status line and editor inherit its environment. */
function listVariables(env: LauncherTarget['env']): [name: string, value: string | null][] {
  // Any relative value selects the default folder. Windows has no empty variables.
  return Object.entries(env).map(([name, value]) =>
    name.startsWith('XDG_') ? [`BELLBOARD_${name}`, value ?? 'default'] : [name, value],
  );
}

/** The launcher for a POSIX shell. Unless its Node is gone, it runs only shell builtins before it executes Node. */
export function shLauncher({node, folder, env}: LauncherTarget): string {
  const variables = listVariables(env).map(([name, value]) =>
    value === null ? `unset ${name}` : `export ${name}=${shellQuote(value)}`,
  );
  return `#!/bin/sh
# Runs the installed copy of bellboard. \`bellboard setup\` writes this file.
node=${shellQuote(node)}
copy=${shellQuote(folder)}
${variables.join('\n')}

find_node() {
  [ -x "$node" ] && return
  for node in "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node \\
    "$HOME"/.volta/bin/node "$HOME"/.nvm/versions/node/*/bin/node \\
    "$HOME"/.local/share/fnm/node-versions/*/installation/bin/node \\
    "$HOME"/.local/share/mise/installs/node/*/bin/node "$HOME"/.asdf/installs/nodejs/*/bin/node; do
    case $("$node" --version 2>/dev/null) in v[2-9][0-9].*) return 0 ;; esac
  done
  return 1
}

if [ "$1" = hook ]; then
  # Both are meant for the user's own programs, and can slow Node's start or break it.
  export BELLBOARD_EXTRA_CA_CERTS="$NODE_EXTRA_CA_CERTS"
  unset NODE_OPTIONS NODE_EXTRA_CA_CERTS
  # The flag spares Node resolving the path, a fiftieth of the whole run.
  [ -s "$copy/hook.cjs" ] && find_node && exec "$node" --preserve-symlinks-main "$copy/hook.cjs" "$2" 2>/dev/null
  exit 0
fi

[ -s "$copy/bellboard.cjs" ] && find_node && exec "$node" "$copy/bellboard.cjs" "$@"
[ "$1" = statusline ] && exec /bin/sh -c "$3"
echo 'bellboard: Node or the installed copy is gone. Install bellboard again, and run its setup.' >&2
exit 1
`;
}

/** The launcher for a hook that Node runs without a shell. The agent's id is already in `process.argv`. */
export function nodeLauncher({folder, env}: LauncherTarget): string {
  const variables = listVariables(env).map(([name, value]) =>
    value === null ? `delete process.env.${name};` : `process.env.${name} = ${JSON.stringify(value)};`,
  );
  return `// Runs the hook of the installed copy of bellboard. \`bellboard setup\` writes this file.
${variables.join('\n')}
require(${JSON.stringify(`${folder}/hook.cjs`)});
`;
}

/** The launcher for cmd and PowerShell. */
export function cmdLauncher({node, folder, env}: LauncherTarget): string {
  const set = (name: string, value: string | null) => `set "${name}=${(value ?? '').replaceAll('%', '%%')}"`;
  const lines = [
    '@echo off',
    'rem Runs the installed copy of bellboard. `bellboard setup` writes this file.',
    'setlocal DisableDelayedExpansion',
    // cmd reads a script in the console's code page.
    ...(/^[ -~]*$/.test(JSON.stringify({node, folder, env})) ? [] : ['chcp 65001 >nul']),
    set('node', node),
    set('copy', folder),
    ...listVariables(env).map(([name, value]) => set(name, value)),
    'if not exist "%node%" for %%N in (node.exe) do set "node=%%~$PATH:N"',
    'if "%~1"=="hook" goto hook',
    // On one line: uninstall deletes this file, and cmd reads each line only when it gets there.
    '"%node%" "%copy%\\bellboard.cjs" %* & exit /b',
    ':hook',
    'set "BELLBOARD_EXTRA_CA_CERTS=%NODE_EXTRA_CA_CERTS%"',
    set('NODE_OPTIONS', null),
    set('NODE_EXTRA_CA_CERTS', null),
    '"%node%" "%copy%\\hook.cjs" %2 2>nul & exit /b 0',
  ];
  return `${lines.join('\r\n')}\r\n`;
}
