import {randomUUID} from 'node:crypto';
import {shellQuote} from '../../../core/text.ts';
import {OPTIONS, quoteTmux, tmux, tmuxArguments, tmuxByStdin, type TmuxClient, tmuxText} from './tmux.ts';

const MESSAGE_SECONDS = 4;
const REDRAWS_PER_SECOND = 4;

/** The text, in the colours of tmux's own messages. */
const MESSAGE_FORMAT = `#[#{message-style}]#{${OPTIONS.message}}`;

/**
 * Shows a line of text to a tmux client for a few seconds. False when that failed.
 *
 * tmux stops drawing every pane for as long as `display-message` shows, so the text takes the place of the status line
 * wherever that is possible. tmux itself runs the timers, so the status line comes back even if bellboard is killed.
 */
export async function showTmuxMessage(client: TmuxClient, text: string): Promise<boolean> {
  // A client in control mode draws neither a status line nor messages.
  if (client.alertTty !== client.tty) return false;
  const {socket, session} = client;
  const {ok, stdout} = await tmux(
    socket,
    ['display-message', '-p', '-t', session, '#{status}'],
    ['show-options', '-q', '-t', session, 'status-format'],
  );
  if (!ok) return false;
  const [status, ...ownFormats] = stdout.split('\n');
  const canUseStatusLine = status === 'on' && ownFormats.every((line) => line.includes(OPTIONS.message));
  const send = async (commands: string[][]) => (await tmuxByStdin(socket, ...commands)).ok;
  if (canUseStatusLine) return send(inStatusLine(client, text));
  // In tmux 3.2 and 3.2a, `-c` takes no value, so tmux has to choose the client.
  return (
    (await send(asMessage(client, text, ['-c', client.tty]))) ||
    send(asMessage(client, text, ['-t', session]))
  );
}

function inStatusLine({socket, session}: TmuxClient, text: string): string[][] {
  const id = randomUUID();
  const unset = ['status-format', OPTIONS.message, OPTIONS.messageId].map((option) =>
    quoteTmux(['set-option', '-u', '-t', session, option]),
  );
  // A later message has its own timer.
  const isStillShown = `#{==:#{${OPTIONS.messageId}},${id}}`;
  const restore = ['if-shell', '-F', '-t', session, isStillShown, unset.join(' ; ')];
  return [
    runInBackground(`sleep ${MESSAGE_SECONDS}; ${shellLine(socket, restore)}`),
    ['set-option', '-t', session, OPTIONS.messageId, id],
    ['set-option', '-t', session, OPTIONS.message, tmuxText(text)],
    ['set-option', '-t', session, 'status-format[0]', MESSAGE_FORMAT],
  ];
}

/** For a status line that is hidden, has several rows or is the session's own. A forced redraw still draws the panes. */
function asMessage({socket, tty}: TmuxClient, text: string, target: string[]): string[][] {
  // A message goes through strftime too, and drawing it halves a run of # once more, unless a bracket follows.
  const message = tmuxText(text.replace(/##+(?![#[])/g, '$&$&')).replaceAll('%', '%%');
  const redraw = `sleep ${1 / REDRAWS_PER_SECOND}; ${shellLine(socket, ['refresh-client', '-t', tty])}`;
  const count = MESSAGE_SECONDS * REDRAWS_PER_SECOND;
  return [
    ['display-message', ...target, '-d', String(MESSAGE_SECONDS * 1000), '--', message],
    runInBackground(`n=0; while [ $((n += 1)) -lt ${count} ]; do ${redraw}; done`),
  ];
}

function shellLine(socket: string, command: string[]): string {
  return ['tmux', ...tmuxArguments(socket, command)].map(shellQuote).join(' ');
}

/** It takes a shell, because tmux drops a delayed command of its own (`run-shell -C -d`) when the client detaches. */
function runInBackground(script: string): string[] {
  // tmux would show any output, or a failure, on top of a pane.
  const silent = `PATH=${shellQuote(process.env.PATH ?? '')}:$PATH; (${script}) >/dev/null 2>&1; true`;
  return ['run-shell', '-b', tmuxText(silent)];
}
