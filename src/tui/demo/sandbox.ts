import {type ChildProcessByStdio, spawn} from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type {Readable, Writable} from 'node:stream';
import {text} from 'node:stream/consumers';
import {distFolder} from '../../store/bundles.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';

type Child = ChildProcessByStdio<Writable, Readable, null>;

/** A scratch home, and the processes that play in it. */
export interface DemoSandbox {
  home: string;
  /** Starts a process that does nothing, and gives its pid. */
  startIdleProcess(): number;
  /** Runs one of our entry files on that input, and gives what it prints. */
  runEntry(
    command: [entry: string, ...args: string[]],
    input: object,
    env?: Record<string, string>,
  ): Promise<string>;
}

/** Moves this process, and all that it starts, into a scratch home that is removed when it exits. */
export function enterDemoSandbox(): DemoSandbox {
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

  const children = new Set<Child>();
  // First in line: with the state folder gone, nothing that runs at exit saves a cache.
  process.prependListener('exit', () => {
    for (const child of children) child.kill('SIGKILL');
    fs.rmSync(home, {recursive: true, force: true, maxRetries: 5});
  });

  function start(program: string, args: string[], env = {}): Child {
    const child = spawn(program, args, {env: {...process.env, ...env}, stdio: ['pipe', 'pipe', 'ignore']});
    children.add(child);
    return child.on('exit', () => children.delete(child));
  }

  return {
    home,
    // `sort` is on every system, and waits for the end of its input: it cannot outlive the demo.
    startIdleProcess: () => start('sort', []).pid ?? 0,
    runEntry([entry, ...args], input, env) {
      const child = start(process.execPath, [path.join(distFolder(), entry), ...args], env);
      child.stdin.end(JSON.stringify(input));
      return text(child.stdout);
    },
  };
}
