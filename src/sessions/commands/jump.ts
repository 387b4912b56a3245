import {UserError} from '../../core/errors.ts';
import {findSession} from '../model/find-session.ts';
import {needsYou, type Session} from '../../core/session.ts';
import {jumpTo} from '../../device/jump.ts';
import {attachHere} from '../../device/terminal/attach-here.ts';
import {readBoard} from '../board.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = async ({args}) => {
  const {sessions} = readBoard();
  const session = args.length > 0 ? findSession(sessions, args.join(' ')) : mostUrgent(sessions);
  if (!session) return console.log('Nothing needs you.');

  const {reached, message, attach} = await jumpTo(session);
  if (attach && process.stdin.isTTY && process.stdout.isTTY) process.exitCode = attachHere(attach);
  else if (reached === 'none') throw new UserError(`${session.label}: ${message}`);
  else console.log(message);
};

/** The board's order, less the errors and results that were seen: so a hotkey walks through what is left. */
function mostUrgent(sessions: Session[]): Session | undefined {
  return sessions.find((session) => session.unseen || needsYou(session));
}
