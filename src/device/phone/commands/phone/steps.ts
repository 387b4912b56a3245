import {renderUnicodeCompact} from 'uqr';
import type {Settings} from '../../../../core/settings.ts';
import type {Account} from '../../account.ts';
import {detailOf} from '../../compose.ts';
import {paletteOf} from '../../../../core/terminal-text/theme.ts';

const CONTENTS = {
  terse: "the project's name and the kind of need, nothing else",
  requests: "the session's name and its whole request",
  full: "the session's name, and its request, error or last message",
};

/** What the user accepts by turning approvals on. */
export function approvalWarning({server}: Account): string {
  return `With approvals on, commands, file changes and questions go through
${new URL(server).host}, which can read them, and may pass through Google or Apple.
Whoever can read the topic can approve: the server's operator, anyone who learns
its name on an open server, an agent that reads your settings, and whoever holds
your phone, even locked.
`;
}

function qrCode(text: string): string {
  const code = renderUnicodeCompact(text, {border: 2});
  // Its blocks are the light squares, which a light theme would turn into a negative.
  const hasColour = ['basic', 'rich'].includes(paletteOf(process.stdout.isTTY, process.env));
  return code.replace(/^.+$/gm, hasColour ? '  \u001B[97;40m$&\u001B[0m' : '  $&');
}

/** The QR code and the steps for each kind of phone. */
export function pairingSteps(settings: Settings, {server, authorization}: Account): string {
  const {topic, approvals} = settings.phone;
  const link = `${server.replace(/^https?/, 'ntfy')}/${topic}?display=bellboard`;
  return [
    `Paired. A push holds ${CONTENTS[detailOf(settings)]}.`,
    approvals
      ? 'Approvals are on: try them with `bellboard phone test --buttons`.'
      : 'Approvals are off: --approvals turns them on.',
    'A test push was sent; `bellboard phone test` sends another.',
    '',
    `Android: install ntfy, and scan this code with the camera.${authorization ? ' Log in when asked.' : ''}`,
    qrCode(server.startsWith('http:') ? `${link}&secure=false` : link),
    `iOS: install ntfy, tap +, and enter the server ${server}`,
    `and the topic ${topic} (keep it secret).`,
  ].join('\n');
}
