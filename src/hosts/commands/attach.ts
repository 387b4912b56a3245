import {showSession} from '../../agents/shared/plugin/messages.ts';
import {UserError} from '../../core/errors.ts';
import {findSession} from '../../sessions/model/find-session.ts';
import type {TerminalLocation} from '../../core/terminal-location.ts';
import type {Session} from '../../core/session.ts';
import {attachHere} from '../../device/terminal/attach-here.ts';
import {inspectTerminal} from '../../device/terminal/process.ts';
import {tmuxAttachCommand} from '../../device/terminal/tmux/jump.ts';
import {findPane} from '../../device/terminal/tmux/tmux.ts';
import {readBoard} from '../../sessions/board.ts';
import {markSeen} from '../../store/user-flags.ts';
import {run as runProgram} from '../../system/run.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = async ({args}) => {
  if (args.length === 0)
    throw new UserError('Name a session, as in `bellboard attach 3`. `bellboard status` lists them.');
  const session = findSession(readBoard().sessions, args.join(' '));
  const attach = session.location?.attach ?? (await attachToPane(session));
  if (!attach) throw new UserError(`${session.label} is not in a tmux pane, so it cannot be opened here.`);

  markSeen(session);
  await showSession(session).catch(() => false);
  process.exitCode = attachHere(attach);
};

async function attachToPane(session: Session): Promise<TerminalLocation['attach']> {
  const pane =
    session.location && (await findPane(await inspectTerminal(session.location, runProgram), runProgram));
  return pane ? {command: tmuxAttachCommand(pane), env: {}} : null;
}
