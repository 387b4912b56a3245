import {cleanLine} from '../../core/text.ts';
import {type RemoteHost, streamCommand} from './command.ts';
import {STREAM_VERSION} from './protocol.ts';

/** Why a connection ended, with the remedy where there is one. */
export function explainExit(host: RemoteHost, {exitCode, stderr}: {exitCode: number | null; stderr: string}) {
  const lines = stderr.split('\n').map((text) => cleanLine(text, 160));
  const lastLine = lines.findLast(Boolean)?.replace(/\.$/, '');
  const login = `\`${(host.command?.slice(0, 6) ?? ['ssh', host.name]).join(' ')}\``;

  if (/HOST IDENTIFICATION HAS CHANGED/.test(stderr))
    return `Its host key has changed. Run ${login} to see what SSH says about that.`;
  if (/Host key verification failed/.test(stderr))
    return `Its host key is not known yet. Run ${login} once, and check the key.`;
  if (/Permission denied \(|Too many authentication failures/.test(stderr))
    return `The login failed. bellboard never asks for a password: make ${login} work with a key, or load yours with \`ssh-add\`.`;
  if (/\bnode\b.*(?:not found|No such file)/.test(stderr))
    return `bellboard is there, but Node is not on the PATH that commands get there. Name both: ${withProgram(host, '/path/to/node /path/to/bellboard')}.`;
  if (exitCode === 127 || /bellboard.*(?:not found|not recognized)/.test(stderr))
    return `bellboard is not on the PATH that commands get there. Install it, or name it: ${withProgram(host, '/path/to/bellboard')}.`;
  if (lastLine) return `The connection ended: ${lastLine}.`;
  return exitCode
    ? `${streamCommand(host)[0]} ended with exit code ${exitCode}.`
    : 'The connection was closed.';
}

function withProgram({name, command}: RemoteHost, program: string): string {
  return `\`bellboard hosts add ${name} -- ${command ? 'COMMAND…' : `ssh ${name}`} ${program} stream\``;
}

/** Which side to upgrade when the host speaks another version. */
export function explainVersion(version: number): string {
  const older = version > STREAM_VERSION ? 'on this machine' : 'there';
  return `Its stream has version ${version}, and this machine has ${STREAM_VERSION}. Upgrade bellboard ${older}.`;
}
