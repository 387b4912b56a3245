// How the plugin learns of a new reply. Claude Code gives a plugin no way to watch a file.
import type {Engine} from './api.ts';
import {cancelQueued, deliverAll, ignore, session} from './deliver.ts';
import {type Context, type Paths, writeListener} from './files.ts';

/**
 * Prints a line at the start, and one for each line that a sender writes to the named pipe `$1`. The background part
 * ends the script when its standard input closes, which is the only sign that Claude Code was killed.
 */
const WAIT_SCRIPT = `umask 077; mkdir -p "\${1%/*}" && { [ -p "$1" ] || mkfifo "$1"; } || exit
exec 3<&0 4<>"$1"
{ read -r _ <&3; kill $$; } >/dev/null 2>&1 4<&- &
while echo; do read -r _ <&4 || exit; done`;

/** Only where there are no named pipes, as on Windows. */
const POLL_MS = 400;
const RESTART_MS = 1000;

let current: {context: Context; token: unknown} | undefined;

/** Delivers replies for as long as bellboard is installed. */
export async function listen($: Engine): Promise<void> {
  const paths = JSON.parse(await $.fs.read(`${$.plugin.root}/bellboard.json`)) as Paths;
  const pid = Number((await $.process.hookEnv()).CLAUDE_PID);
  const argv = ['/bin/sh', '-c', WAIT_SCRIPT, 'bellboard-replies', `${paths.folder}/listeners/${pid}.pipe`];
  while (await $.fs.exists(paths.launcherFile)) {
    const child = await $.process.open({argv, cwd: '/'}).catch(() => undefined);
    if (!child || !(await waitForLine($, child.token))) return poll($, {...paths, pid, delivererPid: pid});
    const context = {...paths, pid, delivererPid: child.pid ?? pid};
    current = {context, token: child.token};
    await writeListener($, context, session.repliedAtMs).catch(ignore);
    do await deliverAll($, context).catch(ignore);
    while (await waitForLine($, child.token));
    current = undefined;
    // With the script gone, boards show the queued replies as refused, and the user may send them again.
    cancelQueued('The plugin was interrupted, so it was not sent.');
    await $.clock.sleep(RESTART_MS);
  }
}

/** Gives false when the script has ended. */
async function waitForLine($: Engine, token: unknown): Promise<boolean> {
  const piece = await $.process.read({token}).catch(() => undefined);
  return piece?.text !== undefined;
}

async function poll($: Engine, context: Context): Promise<void> {
  await writeListener($, context, session.repliedAtMs);
  while (await $.fs.exists(context.launcherFile)) {
    await deliverAll($, context).catch(ignore);
    await $.clock.sleep(POLL_MS);
  }
}

/** After the state folder was deleted, the script waits on a pipe that no sender can reach. `listen` starts a new one. */
export async function restartIfFilesAreGone($: Engine): Promise<void> {
  if (!current) return;
  const {context, token} = current;
  if (await $.fs.exists(`${context.folder}/listeners/${context.pid}.json`)) return;
  if (await $.fs.exists(context.launcherFile)) await $.process.close({token});
}
