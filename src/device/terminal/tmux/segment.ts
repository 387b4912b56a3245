// The segment in a tmux status bar: the configuration lines that add it, and its upkeep in a running server.
import {OPTIONS, tmux, tmuxText} from './tmux.ts';

const SEGMENT = `#{?${OPTIONS.segment},#{${OPTIONS.segment}} ,}`;
const SEGMENT_WIDTH = 20;

const STATUS_OPTIONS = ['status-left', 'status-right', ...[0, 1, 2, 3, 4].map((n) => `status-format[${n}]`)];
/** A tmux format that is 1 when the status bar has the segment, wherever the user placed it. */
const HAS_SEGMENT = `#{m:*${OPTIONS.segment}*,${STATUS_OPTIONS.map((name) => `#{${name}}`).join('')}}`;

/** The segment goes in front, as tmux cuts a long `status-right` at its end. */
const WITH_SEGMENT = `'${tmuxText(SEGMENT)}#{status-right}'`;

const WIDEN_LINES = `if -F '#{!=:#{status-right-length},#{${OPTIONS.widenedTo}}}' {
  set -gF ${OPTIONS.widenedTo} '#{e|+:#{status-right-length},${SEGMENT_WIDTH}}'
  set -gF status-right-length '#{${OPTIONS.widenedTo}}'
}`;

/** The configuration that adds the segment. Reading it a second time changes nothing. */
export const SEGMENT_LINES = `if -F '#{m:*${OPTIONS.segment}*,#{status-left}#{status-right}}' '' {
  set -gF status-right ${WITH_SEGMENT}
}
${WIDEN_LINES}`;

/** The flags that select the global options, or the options of one tmux session. */
type Scope = ['-g'] | ['-t', string];

const readOption = async (socket: string, scope: Scope, name: string) =>
  (await tmux(socket, ['show-options', ...scope, '-qv', name])).stdout;

async function listSessions(socket: string) {
  const format = `#{session_id} ${HAS_SEGMENT} #{status} #{${OPTIONS.widenedTo}}`;
  const {stdout} = await tmux(socket, ['list-sessions', '-F', format]);
  return [...stdout.matchAll(/^(\S+) (\d) (\S+) (\d*)$/gm)].map(([, id = '', found, status, widenedTo]) => ({
    id,
    hasSegment: found === '1',
    hasStatusBar: status !== 'off',
    isSetUp: widenedTo !== '',
  }));
}

/** Asks a running server whether its status bar can show the segment. */
export async function readSegmentState(socket: string): Promise<'shown' | 'missing' | 'status-off'> {
  const visible = (await listSessions(socket)).filter(({hasStatusBar}) => hasStatusBar);
  if (visible.length === 0) return 'status-off';
  return visible.every(({hasSegment}) => hasSegment) ? 'shown' : 'missing';
}

/**
 * Puts the segment back where a theme has replaced `status-right` since our lines ran.
 * Returns false, and changes nothing, for a server where the user did not set the segment up.
 */
export async function restoreSegment(socket: string): Promise<boolean> {
  const sessions = (await listSessions(socket)).filter(({isSetUp}) => isSetUp);
  for (const {id} of sessions.filter(({hasSegment}) => !hasSegment)) {
    const hasOwnValue = (await tmux(socket, ['show-options', '-t', id, '-q', 'status-right'])).stdout !== '';
    const prepend = `set -F ${hasOwnValue ? '' : '-g'} -t '${id}' status-right ${WITH_SEGMENT}`;
    // tmux tests and sets in one step, so that neither a theme nor `uninstall` can come in between.
    const isLost = `#{&&:#{${OPTIONS.widenedTo}},#{==:${HAS_SEGMENT},0}}`;
    await tmux(socket, ['if-shell', '-F', '-t', id, isLost, `${prepend}\n${WIDEN_LINES}`]);
  }
  return sessions.length > 0;
}

/** Takes the segment out of a running server. A length that the user or a theme has set since stays. */
export async function removeSegment(socket: string): Promise<void> {
  const widenedTo = await readOption(socket, ['-g'], OPTIONS.widenedTo);
  // This comes first, because it stops the sidecar from restoring the segment.
  await tmux(socket, ['set-option', '-gu', OPTIONS.widenedTo]);
  if (widenedTo && widenedTo === (await readOption(socket, ['-g'], 'status-right-length')))
    await tmux(socket, ['set-option', '-g', 'status-right-length', `${Number(widenedTo) - SEGMENT_WIDTH}`]);

  const scopes: Scope[] = [['-g'], ...(await listSessions(socket)).map(({id}): Scope => ['-t', id])];
  for (const scope of scopes) {
    const right = await readOption(socket, scope, 'status-right');
    if (right.includes(SEGMENT))
      await tmux(socket, ['set-option', ...scope, '--', 'status-right', right.replaceAll(SEGMENT, '')]);
  }
}
