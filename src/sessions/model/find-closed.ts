import type {ClosedSession} from '../../core/closed-session.ts';
import {UserError} from '../../core/errors.ts';
import type {Session} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {formatAge} from '../../core/time.ts';

/** Codex's ids start with their time, so only the end of an id tells two sessions apart. */
const SHORT_ID_LENGTH = 8;

const toShortId = ({conversationId}: ClosedSession) => conversationId.slice(-SHORT_ID_LENGTH);

/** Two sessions can have the same folder name and title, so this gives the whole path. */
const describe = ({cwd, title}: ClosedSession) =>
  cleanLine(cwd, 300) + (title ? ` · ${cleanLine(title, 60)}` : '');

/** One line for each closed session, starting with the id that `resume` takes. */
export function formatClosedList(closed: ClosedSession[], nowMs: number): string {
  const format = (session: ClosedSession) =>
    `${toShortId(session)}  ${describe(session)} (${session.agent}, ${session.state}, closed ${formatAge(nowMs - session.closedAtMs)} ago)`;
  return closed.map(format).join('\n');
}

/** The closed session that a person means by its id, the end of its path, or a part of its title or folder name. */
export function findClosedSession(closed: ClosedSession[], live: Session[], name: string): ClosedSession {
  const wanted = name.toLowerCase();
  const isNamed = ({id, conversationId, label, title, project}: ClosedSession | Session) =>
    [id, conversationId, label, title, project].some((known) => known?.toLowerCase() === wanted);
  const isInFolder = ({cwd}: ClosedSession) =>
    `/${cwd.toLowerCase()}`.endsWith(`/${wanted.replace(/(?<=.)\/$/, '')}`);
  const exact = closed.filter(
    (session) => isNamed(session) || isInFolder(session) || toShortId(session) === wanted,
  );
  const open = live.find((session) => isNamed(session) || String(session.number) === name);
  if (exact.length === 0 && open)
    throw new UserError(`${open.label} is already open. \`bellboard jump ${open.number}\` goes there.`);

  const hasPart = ({project, title}: ClosedSession) =>
    `${project} ${title ?? ''}`.toLowerCase().includes(wanted);
  const matches = exact.length > 0 || wanted === '' ? exact : closed.filter(hasPart);
  const [found] = matches;
  if (!found)
    throw new UserError(
      `There is no closed session "${cleanLine(name)}". \`bellboard resume --list\` lists them.`,
    );
  if (matches.length === 1) return found;
  const choices = matches.map((session) => `${toShortId(session)} (${describe(session)})`).join(', ');
  throw new UserError(`"${cleanLine(name)}" matches several closed sessions. Give an id: ${choices}.`);
}
