import {expect, test} from 'vitest';
import {remoteAttachCommand, streamCommand} from '../../../src/hosts/model/command.ts';
import {explainExit} from '../../../src/hosts/model/explain.ts';

const hostWith = (command) => ({name: 'box', command: command?.split(' ')});
const withoutOptions = (words) => words.join(' ').replace(/ -o \S+/g, '');

test.each([
  [undefined, 'ssh box bellboard stream', 'ssh box bellboard attach s-1'],
  ['ssh -p 22 far /opt/bb stream', 'ssh -p 22 far /opt/bb stream', 'ssh -p 22 far /opt/bb attach s-1'],
  ['docker exec -i api', 'docker exec -i api bellboard stream', 'docker exec -it api bellboard attach s-1'],
  [
    'kubectl exec -i p --',
    'kubectl exec -i p -- bellboard stream',
    'kubectl exec -it p -- bellboard attach s-1',
  ],
  [
    'ssh -i key far docker exec -i api',
    'ssh -i key far docker exec -i api bellboard stream',
    'ssh -i key far docker exec -it api bellboard attach s-1',
  ],
  ['wsl', 'wsl bellboard stream', 'wsl bellboard attach s-1'],
])('the way in %s', (command, stream, attach) => {
  expect(withoutOptions(streamCommand(hostWith(command)))).toBe(stream);
  expect(withoutOptions(remoteAttachCommand(hostWith(command), 's-1'))).toBe(attach);
});

test('ssh never prompts or forwards in the background, and a jump gets a terminal', () => {
  expect(streamCommand(hostWith('/usr/bin/ssh far'))).toEqual(
    expect.arrayContaining(['BatchMode=yes', 'ForwardAgent=no', 'ClearAllForwardings=yes']),
  );
  expect(streamCommand(hostWith('env A=1 ssh far')).join(' ')).toMatch(/^env A=1 ssh -o .*ForwardAgent=no/);
  expect(streamCommand(hostWith('tsh ssh far'))).not.toContain('-o');
  expect(remoteAttachCommand({name: 'box'}, 's-1')).toContain('RequestTTY=force');
  expect(remoteAttachCommand({name: 'box'}, 's-1')).not.toContain('BatchMode=yes');
});

test.each(['', '-oProxyCommand=x', 'a;b', 'a b', '$(a)', 'a\n'])(
  'the session id %j gives no command',
  (id) => {
    expect(remoteAttachCommand({name: 'box'}, id)).toBeNull();
  },
);

test.each([
  [255, '@ WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! @\nHost key verification failed.', 'has changed'],
  [127, "/usr/bin/env: 'node': No such file or directory", 'Node is not on the PATH'],
  [127, 'zsh:1: command not found: bellboard', '-- ssh box /path/to/bellboard stream'],
  [126, 'exec: "bellboard": executable file not found in $PATH', 'bellboard is not on the PATH'],
  [1, 'first\n\u001B[31mNo such container: api\n', 'The connection ended: No such container: api.'],
  [3, '', 'ssh ended with exit code 3.'],
])('exit %i with %j is explained', (exitCode, stderr, explanation) => {
  expect(explainExit({name: 'box'}, {exitCode, stderr})).toContain(explanation);
});
