import type {LineLink} from './line.ts';

/** More prompts than this in another terminal push a process's own branch out, and its row then rests on hooks. */
const BRANCHES_KEPT = 8;
/** The results of parallel tools name their own call as their parent, so a parent need not be the last line. */
const LINES_KEPT = 16;

/**
 * Two processes that have the same conversation open append to one transcript. Only each line's parent tells whose it
 * is, so the lines are sorted into branches: one for each prompt that a person sent, with all that follows from it.
 */
export interface Branch<State> {
  /** When its prompt was sent, or 0 when that line was not read. */
  sentAtMs: number;
  recentIds: string[];
  state: State;
}

/** The branches after one more line. A line with no `link`, such as a title, belongs to all of them. */
export function addToBranches<State>(
  branches: Branch<State>[],
  link: LineLink | undefined,
  addLine: (state: State) => State,
): Branch<State>[] {
  if (!link) return branches.map((branch) => ({...branch, state: addLine(branch.state)}));
  const {id, parentId, sentAtMs} = link;
  const parent = branches.find(({recentIds}) => recentIds.includes(parentId)) ?? branches.at(-1);
  if (!parent) return branches;
  const state = addLine(parent.state);
  if (sentAtMs > 0) return [...branches.slice(1 - BRANCHES_KEPT), {sentAtMs, recentIds: [id], state}];
  const recentIds = [...parent.recentIds.slice(1 - LINES_KEPT), id];
  return branches.map((branch) => (branch === parent ? {...parent, recentIds, state} : branch));
}
