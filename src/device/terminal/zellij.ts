import {type Run, run} from '../../system/run.ts';
import {findTerminalCommands} from '../../system/process/index.ts';
import {type TerminalProcess, inspectTerminalByPid} from './process.ts';

/** A pane of a zellij session. Tab names are never used: two tabs may share one. */
export interface ZellijPane {
  session: string;
  id: string;
  /** What each attached client has focused, by pane id. */
  focused: string[];
}

/** The pane that the process's variables name, if that session answers. */
export async function findZellijPane(
  {env}: TerminalProcess,
  cachedRun: Run,
): Promise<ZellijPane | undefined> {
  const {ZELLIJ_SESSION_NAME: session, ZELLIJ_PANE_ID: number} = env;
  // A terminal that was started from a pane inherits its variables, and an editor's says so.
  if (!session || !number || env.TERM_PROGRAM === 'vscode') return undefined;
  const {ok, stdout} = await cachedRun('zellij', [`--session=${session}`, 'action', 'list-clients']);
  const focused = [...stdout.matchAll(/^\d+\s+(\w+)/gm)].map(([, pane = '']) => pane);
  return ok ? {session, id: `terminal_${number}`, focused} : undefined;
}

/** Focuses the pane. False when zellij is too old for that. */
export async function selectZellijPane({session, id, focused}: ZellijPane): Promise<boolean> {
  if (focused.includes(id)) return true;
  return (await run('zellij', [`--session=${session}`, 'action', 'focus-pane-id', id])).ok;
}

/**
 * The terminal that shows the session, unless that is in doubt. zellij does not name its clients' processes, so this picks
 * the client that was given the session's name, or else the client that passed its variables on to the panes.
 */
export async function findZellijClient(
  pane: ZellijPane,
  inside: TerminalProcess,
  cachedRun: Run,
): Promise<TerminalProcess | undefined> {
  if (pane.focused.length === 0) return undefined;
  const clients = (await findTerminalCommands('zellij', cachedRun))
    .map(({pid, args}) => ({pid, words: args.slice(1).flatMap((arg) => arg.split('='))}))
    .filter(({words}) => !words.includes('action'));
  const named = clients.filter(({words}) => words.includes(pane.session));
  const candidates = await Promise.all(
    (named.length > 0 ? named : clients).map(({pid}) => inspectTerminalByPid(pid, cachedRun)),
  );
  const gaveVariables = ({env}: TerminalProcess) =>
    Object.entries(env).every(([name, value]) => inside.env[name as keyof TerminalProcess['env']] === value);
  const likely = candidates.length > 1 ? candidates.filter(gaveVariables) : candidates;
  return likely.length === 1 ? likely[0] : undefined;
}
