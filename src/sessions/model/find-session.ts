import {UserError} from '../../core/errors.ts';
import type {Session} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';
import {toTitledLabel} from './labels.ts';

/** The session that a person means by its number, id, label, project or title, or by a part of its label or title. */
export function findSession(sessions: Session[], name: string): Session {
  const wanted = name.toLowerCase();
  const matchers: ((session: Session) => boolean)[] = [
    ({number, id}) => String(number) === name || id === name,
    ({label, host}) => [label, `${label}@${host}`].some((known) => known.toLowerCase() === wanted),
    (session) => toTitledLabel(session).toLowerCase() === wanted,
    ({project}) => project.toLowerCase() === wanted,
    ({title}) => /\D/.test(name) && title?.toLowerCase() === wanted,
    // A number whose session has ended must not be taken for a part of another's label.
    ({label}) => /\D/.test(name) && label.toLowerCase().includes(wanted),
    ({title}) => /\D/.test(name) && !!title?.toLowerCase().includes(wanted),
  ];
  const [found, ...others] =
    matchers.map((matches) => sessions.filter(matches)).find(({length}) => length > 0) ?? [];
  if (!found)
    throw new UserError(`There is no session "${cleanLine(name)}". \`bellboard status\` lists them.`);
  if (others.length === 0) return found;
  const choices = [found, ...others].map(({number, label}) => `${number} (${label})`).join(', ');
  throw new UserError(`"${cleanLine(name)}" matches several sessions. Give a number: ${choices}.`);
}
