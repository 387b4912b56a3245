import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import {execa, type Subprocess} from 'execa';
import {distFolder} from '../../store/bundles.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';

type Env = Record<string, string>;

// `sort` is far lighter than Node, but Windows would look for it in the current folder first.
const IDLE_COMMAND: [string, string[]] =
  process.platform === 'win32' ? [process.execPath, ['-e', 'process.stdin.resume()']] : ['sort', []];

/** A scratch home folder, and the processes that run in it. */
export type DemoSandbox = ReturnType<typeof enterDemoSandbox>;

/** Moves this process, and all that it starts, into a scratch home that is removed when it exits. */
export function enterDemoSandbox() {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'bellboard-demo-')));
  const prefixes = [...AGENT_INFOS.map((agent) => agent.variablePrefix), 'XDG', 'TMUX', 'TERM_PROGRAM'];
  for (const name of Object.keys(process.env))
    if (prefixes.some((prefix) => name.startsWith(prefix))) delete process.env[name];
  Object.assign(process.env, {
    HOME: home,
    USERPROFILE: home,
    BELLBOARD_HOME: home,
    BELLBOARD_NO_SIDECAR: '1',
  });

  const children = new Set<Pick<Subprocess, 'kill'>>();
  // This listener runs first, so that later listeners find no state folder and save no cache.
  process.prependListener('exit', () => {
    for (const child of children) child.kill('SIGKILL');
    fs.rmSync(home, {recursive: true, force: true, maxRetries: 5});
  });

  function start(program: string, args: string[], options: {input?: string; env?: Env} = {}) {
    // The listener above ends the children before it removes their folder, which execa's own cleanup would do too late.
    const child = execa(program, args, {...options, stderr: 'ignore', reject: false, cleanup: false});
    children.add(child);
    void child.then(() => children.delete(child));
    return child;
  }

  return {
    home,
    /** Returns the pid. The process waits for the end of its input, so it cannot outlive the demo. */
    startIdleProcess: () => start(...IDLE_COMMAND).pid ?? 0,
    /** Runs one of our entry files on `input`, and returns what it prints. */
    async runEntry([entry, ...args]: [string, ...string[]], input: object, env?: Env): Promise<string> {
      const file = path.join(distFolder(), entry);
      const {stdout} = await start(process.execPath, [file, ...args], {input: JSON.stringify(input), env});
      return stdout;
    },
  };
}
