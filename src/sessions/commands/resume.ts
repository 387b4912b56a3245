import path from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import type {ClosedSession} from '../../core/closed-session.ts';
import type {RunCommand} from '../../core/command.ts';
import {UserError} from '../../core/errors.ts';
import {isLocal} from '../../core/session.ts';
import {resumeSession} from '../../device/resume.ts';
import {attachHere} from '../../device/terminal/attach-here.ts';
import {readBoardAndCleanUp, readBoard} from '../board.ts';
import {readEntries} from '../closed/records.ts';
import {
  findLastClosedTogether,
  hasLostTerminal,
  isWaiting,
  toClosedId,
  toClosedSessions,
} from '../model/closed-list.ts';
import {findClosedSession, formatClosedList} from '../model/find-closed.ts';

export const run: RunCommand = async ({args, flags}) => {
  if ([args.length > 0, flags.all, flags.list].filter(Boolean).length > 1)
    throw new UserError('Give only one of a session, --all and --list.');
  // This stores the sessions that have only just closed, with their launch flags.
  readBoardAndCleanUp();
  // A hook may still report that the newest of them was left on purpose.
  const waiting = readEntries().filter((entry) => isWaiting(entry, Date.now()));
  await sleep(Math.max(0, ...waiting.map(({listedAtMs}) => listedAtMs + 1 - Date.now())));
  const board = readBoard();
  const live = board.sessions.filter(isLocal);
  // A session that goes on in a daemon still has its row, but needs a terminal as much as the others.
  const lostIds = new Set(live.filter(hasLostTerminal).map(toClosedId));
  const lost = toClosedSessions(readEntries()).filter(({id}) => lostIds.has(id));
  const closed = [...board.closed, ...lost].sort((a, b) => b.closedAtMs - a.closedAtMs);

  if (args.length > 0)
    return resumeEach([findClosedSession(closed, live, resolveDots(args.join(' ')))], false);
  if (closed.length === 0) return console.log('There are no closed sessions.');
  if (flags.all) return resumeEach(findLastClosedTogether(closed), true);
  if (closed.length === 1 && !flags.list) return resumeEach(closed, false);
  console.log(formatClosedList(closed, Date.now()));
  console.log('\n`bellboard resume SESSION` resumes one. `--all` resumes those that closed together last.');
};

/** Makes a folder such as `.` or `../api` absolute. Any other name stays as it is. */
function resolveDots(name: string): string {
  return /^\.\.?(?:[\\/]|$)/.test(name) ? path.resolve(name) : name;
}

async function resumeEach(sessions: ClosedSession[], inBackground: boolean): Promise<void> {
  for (const [index, session] of sessions.entries()) {
    const {reached, message, attach, isOpen} = await resumeSession(session, {inBackground});
    if (reached === 'none' && !attach && !isOpen) {
      console.error(`bellboard: ${message}`);
      process.exitCode = 1;
      continue;
    }
    console.log(message);
    if (!attach) continue;
    const left = sessions.length - index - 1;
    if (left > 0)
      console.log(`This terminal can run only one session. For the other ${left}, run this inside tmux.`);
    process.exitCode = attachHere(attach);
    return;
  }
}
