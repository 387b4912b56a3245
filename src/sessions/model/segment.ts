import {GLYPHS, needsYou, type Session, type SessionState, stateWord} from '../../core/session.ts';
import {cleanLine} from '../../core/text.ts';

export const SEGMENT_FORMATS = ['plain', 'tmux', 'waybar', 'xbar'] as const;

/** All that a segment needs of a session. */
export type SessionSummary = Pick<
  Session,
  'state' | 'process' | 'unseen' | 'continuesAtMs' | 'label' | 'host' | 'unreachable' | 'conversationId'
>;

const isBusy = ({state}: SessionSummary) => ['working', 'compacting', 'background'].includes(state);
const isUnreachable = ({unreachable}: SessionSummary) => unreachable;
const isFree = ({state}: SessionSummary) => state === 'done' || state === 'idle';

/**
 * The traffic light, the most urgent first. An `unknown` session is neither busy nor free. Each tmux style has its own
 * background, and colours that no theme changes, so that it is readable on any status bar. tmux's own is green.
 */
const LIGHTS = [
  {name: 'need', state: 'approval', matches: needsYou, style: 'fg=colour231,bg=colour160', emoji: '🔴'},
  {name: 'busy', state: 'working', matches: isBusy, style: 'fg=colour16,bg=colour220', emoji: '🟡'},
  {name: 'free', state: 'idle', matches: isFree, style: 'fg=colour16,bg=colour114', emoji: '🟢'},
  {
    name: 'unreachable',
    state: 'unknown',
    matches: isUnreachable,
    style: 'fg=colour16,bg=colour250',
    emoji: '⚪',
  },
] satisfies {state: SessionState; [key: string]: unknown}[];

/** Without these the line would be empty, which says that nothing needs the user. */
const ALWAYS_LIT = ['need', 'unreachable'];

const MAX_LISTED = 20;

/** "1 needs you", "2 need you". */
export function needText(count: number): string {
  return `${count} ${count === 1 ? 'needs' : 'need'} you`;
}

/** One line for a status bar, empty when nothing needs the user. `all` adds the busy and the free. */
export function formatSegment(
  sessions: SessionSummary[],
  format: (typeof SEGMENT_FORMATS)[number],
  all = false,
): string {
  const isDesktopBar = format === 'waybar' || format === 'xbar';
  const lights = LIGHTS.filter(({name}) => all || isDesktopBar || ALWAYS_LIT.includes(name));
  const lit = lights.flatMap((light) => {
    const count = sessions.filter(light.matches).length;
    const words = light.name === 'need' ? needText(count) : `${count} ${light.name}`;
    return count > 0
      ? [{...light, text: `${isDesktopBar ? light.emoji : GLYPHS[light.state]} ${words}`}]
      : [];
  });
  const text = lit.map((light) => light.text).join('  ');
  const listed = () => sessions.slice(0, MAX_LISTED).map(formatListItem);

  switch (format) {
    case 'plain':
      return text;
    case 'tmux':
      return lit.map((light) => `#[${light.style}] ${light.text} #[default]`).join('');
    case 'waybar': {
      // The tooltip is Pango markup.
      const tooltip = listed()
        .join('\n')
        .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
      const name = lit[0]?.name ?? 'none';
      return JSON.stringify({text, alt: name, class: name, tooltip});
    }
    case 'xbar': {
      // After a | come a line's parameters, which can name a program to run.
      const items = listed().map((line) => `${line.replaceAll('|', '¦')} | emojize=false ansi=false`);
      return [text || '⚪', '---', ...(items.length > 0 ? items : ['No sessions'])].join('\n');
    }
  }
}

function formatListItem(session: SessionSummary): string {
  const {state, label, host} = session;
  return cleanLine(`${GLYPHS[state]} ${label}${host ? ` @${host}` : ''}: ${stateWord(session)}`);
}
