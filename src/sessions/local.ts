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
import {createCopier, createMemo} from '../store/memo.ts';
import {applySuspensions} from './suspended.ts';

type Project = Pick<UnnumberedSession, 'project' | 'branch' | 'repository' | 'quiet'>;

const projectMemo = createMemo<ReturnType<typeof readProject>>();
const copyWith = createCopier();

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
  const current = applySuspensions(results, context);
  const projects = new Map<string, ReturnType<typeof readProject>>();
  const sessions = current.sessions.map((session) => {
    const {cwd} = session;
    const found = projects.get(cwd) ?? projectMemo(context, cwd, [], (own) => readProject(cwd, own));
    projects.set(cwd, found);
    return toRow(session, found.project);
  });

  return {
    sessions,
    ended: results.flatMap(({ended = []}) => ended),
    unattended: results.reduce((sum, {unattended}) => sum + unattended, 0),
    notes: [...results, ...projects.values()].flatMap(({notes}) => notes),
    cleanups: [...results, current].flatMap(({cleanups}) => cleanups),
  };
}

function toRow(session: AgentSession, project: Project): UnnumberedSession {
  const {state, turn} = session;
  const unseen =
    state === 'error' || ((state === 'done' || state === 'background') && turn?.prompted !== false);
  return copyWith(session, {host: null, unreachable: false, unseen, muted: false, costUsd: null, ...project});
}

function readProject(cwd: string, {reader, statesOnly}: ReadContext): {project: Project; notes: Note[]} {
  const name = cleanLine(path.basename(cwd) || cwd, 100) || 'session';
  if (statesOnly) return {project: {project: name, branch: null, repository: null, quiet: false}, notes: []};
  const {root = cwd, branch = null, repository = null} = findCheckout(cwd, reader) ?? {};
  const {label, quiet, problems} = readProjectSettings(root, reader);
  return {
    project: {project: label ?? name, branch, repository, quiet},
    notes: problems.map((problem) => ({id: 'project', level: 'warning', text: cleanLine(problem)})),
  };
}
