import {UserError} from '../../core/errors.ts';
import {findSession} from '../model/find-session.ts';
import {needsYou} from '../../core/session.ts';
import {jumpTo} from '../../device/jump.ts';
import {attachHere} from '../../device/terminal/attach-here.ts';
import {runForClient} from '../../device/terminal/tmux/client-command.ts';
import {jumpBack} from '../../device/terminal/tmux/jump.ts';
import {readBoard} from '../board.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = async ({args, flags}) => {
  if (flags.back && args.length > 0) throw new UserError('--back takes no session. Leave one of them out.');
  if (flags.back) return runForClient('jump --back', jumpBack);
  const {sessions} = readBoard();
  // Errors and results that were seen are skipped, so that a hotkey steps through the remaining sessions.
  const mostUrgent = sessions.find((each) => each.unseen || needsYou(each));
  const session = args.length > 0 ? findSession(sessions, args.join(' ')) : mostUrgent;
  if (!session) return console.log('Nothing needs you.');

  const {reached, message, attach} = await jumpTo(session);
  if (attach && process.stdin.isTTY && process.stdout.isTTY) process.exitCode = attachHere(attach);
  else if (reached === 'none') throw new UserError(`${session.label}: ${message}`);
  else console.log(message);
};
