import path from 'node:path';
import {TERMINAL_VARIABLES} from '../../../core/terminal-location.ts';
import {describeTerminalProcess, type ForegroundProcess} from '../../../system/process/index.ts';
import type {ReadContext} from '../../../store/reader.ts';
import {isSlowToStart, runsSubcommand} from '../../shared/starting.ts';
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
 * The processes that use this config folder and have not reported. The name of a process's key file gives
 * its pid, so a new one is found without polling.
 */
export function findStarting(configDir: string, reportedPids: Set<number>, context: ReadContext) {
  return [...listKeyFiles(configDir, context.reader)]
    .filter(([, pid]) => !reportedPids.has(pid))
    .flatMap(([keyFile]) => context.reader.read(keyFile, describeOwner) ?? [])
    .filter((found) => opensSession(found.args) && isSlowToStart(found, info, configDir, context));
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
