import {renderUnicodeCompact} from 'uqr';
import type {Settings} from '../../core/settings.ts';
import {wrap} from '../../core/terminal-text/width.ts';
import {isLoopback, type NtfyAccount} from './account.ts';
import {allowedDetail} from './compose.ts';

const GAP = '  ';
const NARROWEST_TEXT = 28;

/** A QR code of 19 lines holds this many characters. A longer URL takes two more lines. */
const SMALL_CODE_LENGTH = 78;

const CONTENTS = {
  terse: "only the project's name and what it waits for",
  requests: "the session's name and its whole request",
  full: "the session's name, and its request, error or last message",
};

function listSteps(settings: Settings, {server, authorization}: NtfyAccount): string[] {
  return [
    `A push shows ${CONTENTS[allowedDetail(settings)]}.`,
    settings.phone.approvals
      ? 'Approvals are on. Try them with `bellboard phone test --buttons`.'
      : 'Approvals are off. Pair with --approvals to turn them on.',
    '',
    `Install the ntfy app.${authorization ? ' Log in when it asks.' : ''}`,
    'Android: scan this code.',
    'iOS: tap +, and enter the server and the topic above.',
    '',
    isLoopback(server)
      ? 'A phone cannot reach this server, because its address means "this computer". Pair again with --server and an address that your phone can open.'
      : 'A test push was sent. Send another with `bellboard phone test`.',
  ];
}

/** The URL that subscribes the Android app. The subscription's name is left out if it would make the code larger. */
function subscriptionUrl(server: string, topic: string): string {
  const address = `${server.replace(/^https?/, 'ntfy')}/${topic}`;
  const plain = server.startsWith('http:') ? `${address}?secure=false` : address;
  const named = `${plain}${plain === address ? '?' : '&'}display=bellboard`;
  return named.length <= SMALL_CODE_LENGTH ? named : plain;
}

/**
 * The steps for each kind of phone, with a QR code. The code takes most of a screen of 24 lines, so it comes last, and
 * the steps go beside it where they fit. `columns` is 0 when the output is not a terminal.
 */
export function pairingSteps(
  settings: Settings,
  account: NtfyAccount,
  {columns, hasColour}: {columns: number; hasColour: boolean},
): string {
  const {server} = account;
  const {topic} = settings.phone;
  const code = renderUnicodeCompact(subscriptionUrl(server, topic), {border: 2});
  const codeWidth = code.indexOf('\n');
  // The block characters draw the light squares, so a light theme would invert the code.
  const codeLines = code.split('\n').map((line) => (hasColour ? `\u001B[97;40m${line}\u001B[0m` : line));
  const heading = [`Paired. Server: ${server}`, `Topic: ${topic} (keep it secret)`];
  const steps = listSteps(settings, account);

  const textWidth = columns - codeWidth - 2 * GAP.length;
  const beside = steps.flatMap((step) => (step ? wrap(step, Math.max(textWidth, NARROWEST_TEXT)) : ''));
  const fitsBeside = textWidth >= NARROWEST_TEXT && beside.length <= codeLines.length;
  const body = codeLines.map(
    (line, row) => GAP + line + (fitsBeside && beside[row] ? GAP + beside[row] : ''),
  );
  return [...heading, ...(fitsBeside ? [] : steps), ...body].join('\n');
}
