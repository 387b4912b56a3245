import path from 'node:path';
import type {ReadContext} from '../store/reader.ts';
import type {SourceResult} from '../agents/agent.ts';
import {SOURCES} from '../agents/registry.ts';
import type {Note} from '../core/board.ts';
import {messageOf} from '../core/errors.ts';
import type {AgentSession, UnnumberedSession} from '../core/session.ts';
import {cleanLine} from '../core/text.ts';
import {readProjectSettings} from '../settings/project.ts';
import {findCheckout} from '../store/git.ts';
import {applySuspensions} from './suspended.ts';

type Project = Pick<UnnumberedSession, 'project' | 'branch' | 'repository' | 'quiet'>;

/** This machine's sessions from every agent, each with its project. A fault in one agent's source hides no other's. */
export function readLocal(
  context: ReadContext,
): Omit<SourceResult, 'sessions' | 'processes'> & {sessions: UnnumberedSession[]} {
  const results = SOURCES.map((source): SourceResult => {
    try {
      return source(context);
    } catch (error) {
      const text = cleanLine(`Some sessions could not be read: ${messageOf(error)}`);
      const notes: Note[] = [{id: 'source', level: 'warning', text}];
      return {sessions: [], processes: new Map(), unattended: 0, notes, cleanups: []};
    }
  });
  const notes = results.flatMap((result) => result.notes);
  const current = applySuspensions(results, context);
  const projects = new Map<string, Project>();

  function toSession(session: AgentSession): UnnumberedSession {
    const project = projects.get(session.cwd) ?? readProject(session.cwd, context, notes);
    projects.set(session.cwd, project);
    const {state, turn} = session;
    const unseen =
      state === 'error' || ((state === 'done' || state === 'background') && turn?.prompted !== false);
    return {...session, ...project, host: null, unreachable: false, unseen, muted: false, costUsd: null};
  }

  return {
    sessions: current.sessions.map(toSession),
    ended: results.flatMap(({ended = []}) => ended),
    unattended: results.reduce((sum, {unattended}) => sum + unattended, 0),
    notes,
    cleanups: [...results, current].flatMap(({cleanups}) => cleanups),
  };
}

function readProject(cwd: string, {reader, statesOnly}: ReadContext, notes: Note[]): Project {
  const name = cleanLine(path.basename(cwd) || cwd, 100) || 'session';
  if (statesOnly) return {project: name, branch: null, repository: null, quiet: false};
  const {root = cwd, branch = null, repository = null} = findCheckout(cwd, reader) ?? {};
  const {label, quiet, problems} = readProjectSettings(root, reader);
  for (const problem of problems) notes.push({id: 'project', level: 'warning', text: cleanLine(problem)});
  return {project: label ?? name, branch, repository, quiet};
}
