import type {SessionState} from '../session.ts';

/**
 * The only colour values, as SGR parameters. They come from the terminal's own palette, and only the selection bar
 * has a background, so that light and dark themes both read well.
 */
const ROLES = {
  plain: '',
  strong: '1',
  faint: '2',
  cursor: '7',
  accent: '36',
  attention: '33',
  asking: '35',
  danger: '31',
  good: '32',
  busy: '34',
};

/** The palette's yellow and cyan vanish on many light themes, and its blue on many dark ones. These read on both. */
const RICH_ROLES: Partial<Record<ColorRole, string>> = {
  attention: '38;5;172',
  accent: '38;5;31',
  busy: '38;5;33',
};

export type ColorRole = keyof typeof ROLES;

export const STATE_ROLES: Record<SessionState, ColorRole> = {
  approval: 'attention',
  question: 'asking',
  error: 'danger',
  done: 'good',
  working: 'accent',
  compacting: 'accent',
  background: 'busy',
  idle: 'faint',
  unknown: 'faint',
};

/** `none`: no escape sequence at all. `mono`: bold and faint only. */
export type Palette = 'none' | 'mono' | 'basic' | 'rich';

/** What this output can show, and the user wants. */
export function paletteOf(isTerminal: boolean, env: NodeJS.ProcessEnv): Palette {
  const {NO_COLOR, TERM = '', COLORTERM} = env;
  if (!isTerminal || TERM === 'dumb') return 'none';
  if (NO_COLOR) return 'mono';
  return COLORTERM || /256|kitty|foot|ghostty|alacritty/.test(TERM) ? 'rich' : 'basic';
}

/** The SGR parameters of a role; empty when it leaves the text as it is. */
export function roleCode(role: ColorRole, palette: Palette): string {
  const isColour = ROLES[role].length > 1;
  if (palette === 'none' || (palette === 'mono' && isColour)) return '';
  return (palette === 'rich' && RICH_ROLES[role]) || ROLES[role];
}

/** The selection bar sets both its background and its text from the fixed 256 colours, so the theme cannot spoil it. */
const BAR_BACKGROUND = 24;
const BAR_WHITE = 231;
const BAR_TEXT: Partial<Record<ColorRole, number>> = {
  faint: 152,
  accent: 123,
  attention: 221,
  asking: 219,
  danger: 217,
  good: 157,
  busy: 153,
};

/**
 * The SGR parameters of a role on the selection bar. With 16 colours or none, the only pair that is sure to be readable
 * is the terminal's own text and background, so the bar is reverse video.
 */
export function selectionCode(role: ColorRole, palette: Palette): string {
  if (palette === 'none') return '';
  return palette === 'rich' ? `48;5;${BAR_BACKGROUND};38;5;${BAR_TEXT[role] ?? BAR_WHITE}` : '7';
}
