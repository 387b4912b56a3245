import type {Board} from '../../../core/board.ts';
import {needsYou, type Session} from '../../../core/session.ts';
import type {Settings} from '../../../core/settings.ts';
import {MINUTE_MS} from '../../../core/time.ts';
import {createCachedRun} from '../../../system/run.ts';
import {parseRgb, type TintColors} from './targets.ts';
import {findLocalTerminal, type TerminalRef} from '../process.ts';
import {applyTint, restoreTint, type OwnedTarget, findTintTargets, type Tint, tints} from './tints.ts';
import {logFault} from '../../../store/log.ts';
import {followLatest} from '../../../store/follow-latest.ts';
import type {StartService} from '../../../core/service.ts';

const DONE_FADES_MS = 10 * MINUTE_MS;
/** How much of the state's colour a background takes. */
const STRENGTH = 0.2;

interface DesiredTint {
  ref: TerminalRef;
  colors: TintColors;
}

/** Colours each session's tab or pane by its state, and restores it afterwards, also after an earlier sidecar's crash. */
export const startTint: StartService = () => {
  // Also in memory: were the state folder deleted, our own colour would pass for the original.
  const painted = new Map<string, {tint: Tint; color?: string}>(
    [...tints.readAll()].map(([key, tint]) => [key, {tint}]),
  );
  let lastSummary: string | undefined;
  let fade: NodeJS.Timeout | undefined;

  const apply = followLatest('tint', async (desired: DesiredTint[]) => {
    const wanted = await assignTargets(desired);
    for (const [key, {tint}] of painted) {
      if (wanted.has(key)) continue;
      painted.delete(key);
      await restoreTint(key, tint).catch((error) => logFault('tint', error));
    }
    for (const [key, {target, colors}] of wanted) {
      const known = painted.get(key);
      if (known?.color === colors.faint) continue;
      await applyTint(target, colors, known?.tint).then(
        (tint) => painted.set(key, {tint, color: colors.faint}),
        (error) => logFault('tint', error),
      );
    }
  });

  function update(board: Board): void {
    const {tint} = board.settings;
    const sessions = tint.enabled ? board.sessions.filter((session) => fadesInMs(session) > 0) : [];
    clearTimeout(fade);
    const nextMs = Math.min(...sessions.map(fadesInMs));
    if (nextMs < Infinity) fade = setTimeout(update, Math.min(nextMs, DONE_FADES_MS), board).unref();

    const desired = sessions.flatMap((session) => chooseTint(session, tint) ?? []);
    const summary = JSON.stringify(desired);
    if (summary !== lastSummary) void apply(desired);
    lastSummary = summary;
  }

  return {
    update,
    stop() {
      clearTimeout(fade);
      return apply([]);
    },
  };
};

function fadesInMs({state, sinceMs}: Session): number {
  return state === 'done' ? sinceMs + DONE_FADES_MS - Date.now() : Infinity;
}

function chooseTint(session: Session, settings: Settings['tint']): DesiredTint | undefined {
  const {state} = session;
  const ref = findLocalTerminal(session);
  const full = state === 'idle' || state === 'unknown' ? 'none' : settings.colors[state];
  if (!ref || full === 'none' || (state === 'error' && !needsYou(session))) return undefined;
  const base = settings.theme === 'light' ? 255 : 16;
  const levels = parseRgb(full).map((level) => Math.round(base + (level - base) * STRENGTH));
  return {ref, colors: {full, faint: `#${Buffer.from(levels).toString('hex')}`}};
}

/** A target that sessions share, such as a tmux window, goes to the first: the board lists the most urgent first. */
async function assignTargets(desired: DesiredTint[]) {
  const cachedRun = createCachedRun();
  const wanted = new Map<string, {target: OwnedTarget; colors: TintColors}>();
  for (const {ref, colors} of desired)
    for (const target of await findTintTargets(ref, cachedRun))
      if (!wanted.has(target.key)) wanted.set(target.key, {target, colors});
  return wanted;
}
