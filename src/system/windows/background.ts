import {powershellFile} from './programs.ts';

// The values travel in the environment, so PowerShell never parses a path.
const START_PROCESS =
  'Start-Process -WindowStyle Hidden -FilePath $env:BELLBOARD_START_FILE -ArgumentList $env:BELLBOARD_START_ARGS';

// PowerShell does nothing when it is detached, and otherwise ends with its parent. So a detached Node waits for it.
// Where PowerShell is blocked, that Node starts the program itself.
const STARTER = `const {spawn, spawnSync} = require('node:child_process');
const [, powershell, ...args] = process.argv;
const options = {stdio: 'ignore', windowsHide: true};
const env = {...process.env, BELLBOARD_START_FILE: process.execPath, BELLBOARD_START_ARGS: args.map((arg) => '"' + arg + '"').join(' ')};
const {status} = spawnSync(powershell, ['-NoProfile', '-NonInteractive', '-Command', '${START_PROCESS}'], {...options, env, timeout: 20000});
if (status !== 0) spawn(process.execPath, args, {...options, detached: true}).unref();`;

/**
 * The arguments of a short-lived Node that starts a lasting Node with `args`. On Windows a child of Node inherits every
 * open pipe, so an agent would wait for its hook's output until that child ends. `Start-Process` passes on no pipe.
 */
export function backgroundStartArguments(args: string[]): string[] {
  return ['-e', STARTER, '--', powershellFile(), ...args];
}
