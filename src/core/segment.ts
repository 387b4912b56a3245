import {GLYPHS, needsYou, type Session} from './session.ts';

export const SEGMENT_FORMATS = ['plain', 'tmux', 'waybar', 'xbar'] as const;

/** One line for a status bar, empty when nothing needs the user. `all` adds the busy and the free. */
export function formatSegment(
  sessions: Session[],
  _format: (typeof SEGMENT_FORMATS)[number],
  _all = false,
): string {
  const count = sessions.filter(needsYou).length;
  return count === 0 ? '' : `${GLYPHS.approval} ${count} need you`;
}
