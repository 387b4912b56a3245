import path from 'node:path';
import {TERMINAL_VARIABLES} from '../../../core/terminal-location.ts';
import type {AgentSession} from '../../../core/session.ts';
import {
  describeTerminalProcess,
  type ForegroundProcess,
  type ProcessRef,
} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {isOverdue, runsSubcommand, startingRow} from '../../shared/starting.ts';
import {toSessionId} from './hook-events.ts';
import {listKeyFiles} from './status-file.ts';
import {info} from '../info.ts';

/** The subcommands that can keep running in a terminal. None of them opens a session there. */
const SUBCOMMANDS =
  'agents attach auth daemon doctor gateway import install logs mcp plugin plugins rc remote-control setup-token ultrareview update upgrade'.split(
    ' ',
  );

/** A script, a teammate, and the options that open the session somewhere else. */
const NO_SESSION_HERE = /^(?:-[cd]*p[cd]*|--(?:print|agent-id|bg|background|cloud|desktop|tmux))(?:=|$)/;

/**
 * The rows of the processes that use this config folder and have not reported. The name of a process's key file gives
 * its pid, so a new one is found without polling.
 */
export function findStarting(
  configDir: string,
  reportedPids: Set<number>,
  context: ReadContext,
): {session: AgentSession; processRef: ProcessRef}[] {
  return [...listKeyFiles(configDir, context.reader)].flatMap(([keyFile, pid]) => {
    const found = reportedPids.has(pid) ? undefined : context.reader.read(keyFile, describeOwner);
    if (
      !found ||
      !opensSession(found.args) ||
      resolveProcessConfigDir(found) !== configDir ||
      !isOverdue(found, context)
    )
      return [];
    return {
      session: startingRow({id: toSessionId(found.ref), agent: 'claude', configDir}, found),
      processRef: found.ref,
    };
  });
}

function describeOwner(keyFile: string): ForegroundProcess | undefined {
  const variables = [...TERMINAL_VARIABLES, 'HOME', 'CLAUDE_CONFIG_DIR'];
  return describeTerminalProcess(parseInt(path.basename(keyFile)), variables);
}

/** A key file outlives a killed process, and may come from a container, so its pid can be any other program's. */
function opensSession(command: string[]): boolean {
  const isScript = /(?:^|\/)(?:node|bun)$/.test(command[0] ?? '');
  const [program = '', ...args] = command.slice(isScript ? 1 : 0);
  const isClaude = /(?:^|\/)claude(?:\.exe|\/versions\/[^/]+|-code\/cli\.js)?$/.test(program);
  return isClaude && !runsSubcommand(args, SUBCOMMANDS) && !args.some((arg) => NO_SESSION_HERE.test(arg));
}

function resolveProcessConfigDir({env, cwd}: ForegroundProcess): string {
  return path.resolve(cwd, env.CLAUDE_CONFIG_DIR || `${env.HOME}/${info.defaultConfigDir}`);
}
