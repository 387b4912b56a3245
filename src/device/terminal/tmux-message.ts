import {randomUUID} from 'node:crypto';
import {type Client, quoteTmux, tmux, tmuxByStdin, tmuxText} from './tmux.ts';

const MESSAGE_SECONDS = 4;
const REDRAWS_PER_SECOND = 4;
const TEXT_OPTION = '@bellboard_message';
const ID_OPTION = '@bellboard_message_id';

/** The text, in the colours of tmux's own messages. */
const MESSAGE_FORMAT = `#[#{message-style}]#{${TEXT_OPTION}}`;

/**
 * Shows a line of text to a tmux client for a few seconds. False when that failed.
 *
 * tmux stops drawing every pane for as long as `display-message` shows, so the text takes the place of the status line
 * wherever that is possible. tmux itself runs the timers, so the status line comes back even if bellboard is killed.
 */
export async function showTmuxMessage(client: Client, text: string): Promise<boolean> {
  // A client in control mode draws neither a status line nor messages.
  if (client.outlet !== client.tty) return false;
  const {socket, session} = client;
  const {ok, stdout} = await tmux(
    socket,
    ['display-message', '-p', '-t', session, '#{status}'],
    ['show-options', '-q', '-t', session, 'status-format'],
  );
  if (!ok) return false;
  const [status, ...ownFormats] = stdout.split('\n');
  const canUseStatusLine = status === 'on' && ownFormats.every((line) => line.includes(TEXT_OPTION));
  const commands = canUseStatusLine ? inStatusLine(client, text) : asMessage(client, text);
  return (await tmuxByStdin(socket, ...commands)).ok;
}

function inStatusLine({session}: Client, text: string): string[][] {
  const id = randomUUID();
  const unset = ['status-format', TEXT_OPTION, ID_OPTION].map((option) =>
    quoteTmux(['set-option', '-u', '-t', session, option]),
  );
  // A later message has its own timer.
  const isStillShown = `#{==:#{${ID_OPTION}},${id}}`;
  return [
    runLater(MESSAGE_SECONDS, ['if-shell', '-F', '-t', session, isStillShown, unset.join(' ; ')]),
    ['set-option', '-t', session, ID_OPTION, id],
    ['set-option', '-t', session, TEXT_OPTION, tmuxText(text)],
    ['set-option', '-t', session, 'status-format[0]', MESSAGE_FORMAT],
  ];
}

/** For a status line that is hidden, has several rows or is the session's own. A forced redraw still draws the panes. */
function asMessage({tty}: Client, text: string): string[][] {
  // A message goes through strftime too, and drawing it halves a run of # once more, unless a bracket follows.
  const message = tmuxText(text.replace(/##+(?![#[])/g, '$&$&')).replaceAll('%', '%%');
  const redraws = Array.from({length: MESSAGE_SECONDS * REDRAWS_PER_SECOND - 1}, (_, index) =>
    runLater((index + 1) / REDRAWS_PER_SECOND, ['refresh-client', '-t', tty]),
  );
  return [['display-message', '-c', tty, '-d', String(MESSAGE_SECONDS * 1000), '--', message], ...redraws];
}

function runLater(seconds: number, command: string[]): string[] {
  return ['run-shell', '-b', '-d', String(seconds), '-C', tmuxText(quoteTmux(command))];
}
