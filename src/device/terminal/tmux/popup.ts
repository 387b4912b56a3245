import type {Board} from '../../../core/board.ts';
import type {AgentRequest} from '../../../core/request.ts';
import {OPTIONS} from './tmux.ts';

const WIDTH = 100;
const DEFAULT_HEIGHT = 16;
/** The border, the header, the rule, the message and the footer. */
const CHROME_LINES = 6;
const MAX_ROWS = 12;
const PANE_LINES = {least: 4, most: 12};

/** The popup's height, border included: every row, and room to read the longest open request. */
export function popupHeight({sessions, notes, unattended}: Board): number {
  const requests = sessions.flatMap((session) => session.requests.slice(0, 1));
  const pane = Math.min(PANE_LINES.most, Math.max(PANE_LINES.least, ...requests.map(linesToRead)));
  const rows = Math.min(MAX_ROWS, Math.max(1, sessions.length));
  return CHROME_LINES + notes.length + Math.min(1, unattended) + rows + pane;
}

function linesToRead({body, fields, context}: AgentRequest): number {
  if (body.type !== 'command') return PANE_LINES.most;
  const texts = [
    ...body.command.split('\n', PANE_LINES.most),
    ...fields.map(({value}) => value),
    ...(context?.warnings ?? []).map(({text}) => text),
    ...(context?.notes ?? []),
  ];
  return texts.reduce((sum, text) => sum + 1 + Math.floor(text.length / (WIDTH - 16)), 2);
}

/** tmux refuses a popup that is larger than its client, and the keys meant for it would then reach the pane. */
const within = (limit: string, size: string | number) => `#{?#{e|<:#{${limit}},${size}},100%,${size}}`;

const HEIGHT = `#{?${OPTIONS.popupHeight},#{${OPTIONS.popupHeight}},${DEFAULT_HEIGHT}}`;

/**
 * The options of `display-popup`, as a tmux format for `run-shell -C`. tmux reads the size from an option, so the popup
 * opens with the key press itself: were a program asked first, the next key could land in the agent's pane.
 */
export const POPUP_OPTIONS = `-E -w ${within('client_width', WIDTH)} -h ${within('client_height', HEIGHT)}`;
