import {spawnSync} from 'node:child_process';
import {UserError} from '../../core/errors.ts';
import {findSession} from '../../core/find-session.ts';
import {needsYou, type Session} from '../../core/session.ts';
import {jumpTo} from '../../device/jump.ts';
import {readBoard} from '../../feed/feed.ts';
import type {RunCommand} from '../spec.ts';

export const run: RunCommand = async ({args}) => {
  const {sessions} = readBoard();
  const session = args.length > 0 ? findSession(sessions, args.join(' ')) : mostUrgent(sessions);
  if (!session) return console.log('Nothing needs you.');

  const {reached, message, attach} = await jumpTo(session);
  const [program, ...words] = attach?.command ?? [];
  if (program && process.stdin.isTTY && process.stdout.isTTY) {
    const {error, status} = spawnSync(program, words, {
      stdio: 'inherit',
      env: {...process.env, ...attach?.env},
    });
    if (error) throw error;
    process.exitCode = status ?? 1;
  } else if (reached === 'none') throw new UserError(`${session.label}: ${message}`);
  else console.log(message);
};

/** The board's order, less the errors and results that were seen: so a hotkey walks through what is left. */
function mostUrgent(sessions: Session[]): Session | undefined {
  return sessions.find((session) => session.unseen || (needsYou(session) && session.state !== 'error'));
}
