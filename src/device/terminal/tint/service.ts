import type {Board} from '../../../core/board.ts';
import {needsYou, type Session} from '../../../core/session.ts';
import type {Settings} from '../../../core/settings.ts';
import {MINUTE_MS} from '../../../core/time.ts';
import {createCachedRun} from '../../../system/cached-run.ts';
import {channelsOf, type Shade} from './targets.ts';
import {findLocalTerminal, type TerminalRef} from '../process.ts';
import {paint, restore, type Surface, surfacesOf, type Tint, tints} from './tints.ts';
import {logFault} from '../../../store/log.ts';
import {followLatest} from '../../../store/follow-latest.ts';
import type {StartService} from '../../../core/service.ts';

const DONE_FADES_MS = 10 * MINUTE_MS;
/** How much of the state's colour a background takes. */
const STRENGTH = 0.2;

interface Wish {
  spot: TerminalRef;
  shade: Shade;
}

/** Colours each session's tab or pane by its state, and restores it afterwards, also after an earlier sidecar's crash. */
export const startTint: StartService = () => {
  // Also in memory: were the state folder deleted, our own colour would pass for the original.
  const painted = new Map<string, {tint: Tint; color?: string}>(
    [...tints.readAll()].map(([key, tint]) => [key, {tint}]),
  );
  let wished: string | undefined;
  let fade: NodeJS.Timeout | undefined;

  const apply = followLatest('tint', async (wishes: Wish[]) => {
    const wanted = await surfacesFor(wishes);
    for (const [key, {tint}] of painted) {
      if (wanted.has(key)) continue;
      painted.delete(key);
      await restore(key, tint).catch((error) => logFault('tint', error));
    }
    for (const [key, {surface, shade}] of wanted) {
      const known = painted.get(key);
      if (known?.color === shade.faint) continue;
      await paint(surface, shade, known?.tint).then(
        (tint) => painted.set(key, {tint, color: shade.faint}),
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

    const wishes = sessions.flatMap((session) => wishOf(session, tint) ?? []);
    const summary = JSON.stringify(wishes);
    if (summary !== wished) void apply(wishes);
    wished = summary;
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

function wishOf(session: Session, {colors, theme}: Settings['tint']): Wish | undefined {
  const spot = findLocalTerminal(session);
  const full = session.state === 'idle' || session.state === 'unknown' ? 'none' : colors[session.state];
  if (!spot || full === 'none' || (session.state === 'error' && !needsYou(session))) return undefined;
  const base = theme === 'light' ? 255 : 16;
  const levels = channelsOf(full).map((level) => Math.round(base + (level - base) * STRENGTH));
  return {spot, shade: {full, faint: `#${Buffer.from(levels).toString('hex')}`}};
}

/** A surface that sessions share, such as a tmux window, goes to the first: the board lists the most urgent first. */
async function surfacesFor(wishes: Wish[]): Promise<Map<string, {surface: Surface; shade: Shade}>> {
  const ask = createCachedRun();
  const wanted = new Map<string, {surface: Surface; shade: Shade}>();
  for (const {spot, shade} of wishes)
    for (const surface of await surfacesOf(spot, ask))
      if (!wanted.has(surface.key)) wanted.set(surface.key, {surface, shade});
  return wanted;
}
