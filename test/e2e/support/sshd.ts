import {once} from 'node:events';
import net from 'node:net';
import path from 'node:path';
import {CLI} from '../../support/sandbox.ts';
import {waitFor} from '../../support/wait.ts';
import {freePort} from './ports.ts';

// sshd finds a home through the password database, so it gets a private one. It then runs as a plain user,
// which also keeps it from the machine's login records.
const AS_PRIVATE_USER = `mount --bind "$0/passwd" /etc/passwd && mount --bind "$0/group" /etc/group &&
  exec unshare --map-user=1000 --map-group=1000 /usr/sbin/sshd -D -e -f "$0/sshd_config"`;

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

async function makeKey(sandbox, name) {
  const file = path.join(sandbox.root, name);
  await sandbox.run('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', name, '-f', file]);
  return {file, publicKey: sandbox.read(`${file}.pub`)};
}

/** Puts `bellboard` on a sandbox's PATH. */
export function installBellboard(sandbox) {
  const script = `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`;
  return sandbox.write(path.join(sandbox.bin, 'bellboard'), script, 0o755);
}

/** A relay that stands for the network: `cut` ends every connection, and lets none through until `mend`. */
async function startWire(sandbox, target) {
  const sockets = new Set<net.Socket>();
  let isCut = false;
  const server = net.createServer({noDelay: true}, (near) => {
    if (isCut) return void near.destroy();
    const far = net.connect({port: target, host: '127.0.0.1', noDelay: true});
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on('error', () => [near, far].forEach((end) => end.destroy()));
      socket.on('close', () => sockets.delete(socket));
    }
    near.pipe(far).pipe(near);
  });
  function cut() {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  }
  sandbox.onDispose(() => {
    cut();
    server.close();
  });
  return {port: await listen(server), cut, mend: () => (isCut = false), connections: () => sockets.size / 2};
}

/**
 * Starts OpenSSH's server on loopback, with logins that land in the sandbox `remote`, and gives the sandbox `desk`
 * an `ssh` that reaches it under any name. Neither program reads the real home. `config` starts the desk's SSH config.
 */
export async function startSshd(desk, remote, {config = ''} = {}) {
  const [hostKey, userKey] = await Promise.all([makeKey(remote, 'host-key'), makeKey(desk, 'user-key')]);
  const port = await freePort();
  const write = (name, lines) => remote.write(path.join(remote.root, name), `${lines.join('\n')}\n`);
  write('passwd', [`dev:*:1000:1000::${remote.home}:/bin/sh`]);
  write('group', ['dev:x:1000:']);
  const variables = Object.entries(remote.env).filter(([name]) => name !== 'TERM');
  write('sshd_config', [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${hostKey.file}`,
    `AuthorizedKeysFile ${write('authorized_keys', [userKey.publicKey])}`,
    `SetEnv ${variables.map((pair) => `"${pair.join('=')}"`).join(' ')}`,
    'PidFile none',
    'StrictModes no',
    'MaxStartups 100',
  ]);
  const server = remote.run('unshare', [
    '--map-root-user',
    '--mount',
    'sh',
    '-c',
    AS_PRIVATE_USER,
    remote.root,
  ]);
  let log = '';
  server.stderr.on('data', (piece) => (log += piece));
  await waitFor(
    () => log.includes('Server listening'),
    () => log,
  );

  const wire = await startWire(remote, port);
  const knownHosts = desk.write('.ssh/known_hosts', `[127.0.0.1]:${wire.port} ${hostKey.publicKey}`);
  const configFile = desk.write(
    '.ssh/config',
    `${config}
    Match all
      HostName 127.0.0.1
      Port ${wire.port}
      User dev
      IdentityFile ${userKey.file}
      IdentitiesOnly yes
      UserKnownHostsFile ${knownHosts}
      GlobalKnownHostsFile /dev/null
    `,
  );
  desk.write(path.join(desk.bin, 'ssh'), `#!/bin/sh\nexec /usr/bin/ssh -F "${configFile}" "$@"\n`, 0o755);
  return wire;
}
