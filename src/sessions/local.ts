import path from 'node:path';
import type {ReadContext} from '../store/reader.ts';
import type {SourceResult} from '../agents/agent.ts';
import {SOURCES} from '../agents/sources.ts';
import type {Note} from '../core/board.ts';
import {messageOf} from '../core/errors.ts';
import type {AgentSession, UnnumberedSession} from '../core/session.ts';
import {cleanLine} from '../core/text.ts';
import {readProjectSettings} from '../settings/project.ts';
import {findCheckout} from './git.ts';
import {applySuspensions} from './suspended.ts';

type Project = Pick<UnnumberedSession, 'project' | 'branch' | 'quiet'>;

/** This machine's sessions from every agent, each with its project. A fault in one agent's source hides no other's. */
export function readLocal(
  look: ReadContext,
): Omit<SourceResult, 'sessions' | 'processes'> & {sessions: UnnumberedSession[]} {
  const sightings = SOURCES.map((source): SourceResult => {
    try {
      return source(look);
    } catch (error) {
      const text = cleanLine(`Some sessions could not be read: ${messageOf(error)}`);
      const notes: Note[] = [{id: 'source', level: 'warning', text}];
      return {sessions: [], processes: new Map(), unattended: 0, notes, cleanups: []};
    }
  });
  const notes = sightings.flatMap((sighting) => sighting.notes);
  const current = applySuspensions(sightings, look);
  const projects = new Map<string, Project>();

  function toRow(observation: AgentSession): UnnumberedSession {
    const project = projects.get(observation.cwd) ?? readProject(observation.cwd, look, notes);
    projects.set(observation.cwd, project);
    const {state, turn} = observation;
    const unseen =
      state === 'error' || ((state === 'done' || state === 'background') && turn?.prompted !== false);
    return {...observation, ...project, host: null, unreachable: false, unseen, muted: false, costUsd: null};
  }

  return {
    sessions: current.sessions.map(toRow),
    unattended: sightings.reduce((sum, {unattended}) => sum + unattended, 0),
    notes,
    cleanups: [...sightings, current].flatMap(({cleanups}) => cleanups),
  };
}

function readProject(cwd: string, {reader, statesOnly}: ReadContext, notes: Note[]): Project {
  const name = cleanLine(path.basename(cwd) || cwd, 100) || 'session';
  if (statesOnly) return {project: name, branch: null, quiet: false};
  const {root = cwd, branch = null} = findCheckout(cwd, reader) ?? {};
  const {label, quiet, problems} = readProjectSettings(root, reader);
  for (const problem of problems) notes.push({id: 'project', level: 'warning', text: cleanLine(problem)});
  return {project: label ?? name, branch, quiet};
}
