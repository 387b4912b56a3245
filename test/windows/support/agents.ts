// The Windows builds of Claude Code and Codex, where `.ci/windows` installs them, against scripted APIs.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import {configFor} from '../../e2e/support/codex.ts';
import {startResponsesApi} from '../../e2e/support/responses-api.ts';
import {CODEX_HOOKS} from '../../support/install.ts';
import {waitFor} from '../../support/wait.ts';
import {openConsole} from './console.ts';

export const GIT_BASH = String.raw`C:\git\bin\bash.exe`;

function agentPath(file) {
  const addresses = Object.values(os.networkInterfaces()).flat();
  if (addresses.some(({internal}) => !internal))
    throw new Error('Real agents run only without a network: use `.ci/windows`.');
  return file;
}

function createProject(sandbox) {
  const cwd = path.join(sandbox.home, 'proj');
  fs.mkdirSync(cwd, {recursive: true});
  return cwd;
}

/** Starts Claude Code as an editor does, because under Wine it aborts in a console. `claude` is from `prepareClaude`. */
export function startClaude(sandbox, claude) {
  const cwd = createProject(sandbox);
  const formats = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const child = sandbox.run(
    agentPath(String.raw`C:\claude\claude.exe`),
    [...formats, '--include-hook-events', '--permission-prompt-tool', 'stdio'],
    {cwd, env: {...claude.env, CLAUDE_CODE_ENTRYPOINT: 'claude-vscode'}},
  );
  const messages: any[] = [];
  readline.createInterface(child.stdout).on('line', (line) => messages.push(JSON.parse(line)));
  const describe = () => messages.map((message) => JSON.stringify(message).slice(0, 600)).join('\n');
  return {
    pid: child.pid,
    cwd,
    kill: () => child.kill('SIGKILL'),
    describe,
    /** What Claude Code says of each hook that has ended. */
    hookResults: () => messages.filter(({subtype}) => subtype === 'hook_response'),
    waitForMessage: (holds) => waitFor(() => messages.find(holds), describe),
    /** Sends a prompt that the API answers with these steps. */
    prompt(steps) {
      const message = {role: 'user', content: `please ${claude.api.script(steps)}`};
      child.stdin.write(`${JSON.stringify({type: 'user', message})}\n`);
    },
  };
}

/** Prepares Codex in the sandbox, and runs `setup` for it. */
export async function setUpCodex(sandbox) {
  const api = await startResponsesApi();
  sandbox.onDispose(() => api.close());
  const cwd = createProject(sandbox);
  const trust = `[projects.${JSON.stringify(cwd)}]\ntrust_level = "trusted"\n`;
  sandbox.write('.codex/config.toml', `${configFor(api.url)}\n[tui]\nanimations = false\n\n${trust}`);
  // Under Wine, Codex cannot make this file itself.
  sandbox.write('.codex/installation_id', crypto.randomUUID());
  await sandbox.bellboard(['setup', '--yes'], {reject: true, env: {BELLBOARD_NO_SIDECAR: '1'}});
  // On a loaded machine, Wine needs more than a hook's 3 seconds to start PowerShell.
  sandbox.write(CODEX_HOOKS, sandbox.read(CODEX_HOOKS).replace(/"timeout": 3\b/g, '"timeout": 60'));

  const program = agentPath(String.raw`C:\codex\bin\codex.exe`);
  // Codex asks Windows for the home folder, and ignores USERPROFILE.
  const env = {CODEX_HOME: path.join(sandbox.home, '.codex')};
  const trustHooks = '--dangerously-bypass-hook-trust';
  function script(steps) {
    api.script('please', steps);
    return 'please';
  }
  return {
    /** Runs `codex exec` on these steps. */
    exec: (steps) =>
      sandbox.run(program, ['exec', trustHooks, '--skip-git-repo-check', script(steps)], {
        cwd,
        env,
        stdin: 'ignore',
      }),
    /** Starts Codex in a console, with a first prompt that the API answers with these steps. */
    start: (steps) => openConsole(sandbox, [program, '--no-daemon', trustHooks, script(steps)], {cwd, env}),
  };
}
