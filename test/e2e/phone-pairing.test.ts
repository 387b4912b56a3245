import {once} from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import {text} from 'node:stream/consumers';
import {expect, test} from 'vitest';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {PASSWORD, startNtfy} from './support/ntfy.ts';

const CONFIG = '.config/bellboard/config.json';
const LOGIN = '.config/bellboard/ntfy-login.json';

/** Draws the code's half blocks as a terminal would, light on dark, and has zbar read the picture. */
async function scan(sandbox, screen) {
  const rows = screen.split('\n').filter((line) => /[█▀▄]/.test(line));
  const width = rows[0].length + 2;
  const pixels = rows.flatMap((row) =>
    ['█▀', '█▄'].flatMap((light) => {
      const line = Array.from(row.padEnd(width), (cell: string) =>
        (light.includes(cell) ? '0 ' : '1 ').repeat(6),
      );
      return Array(6).fill(line.join(''));
    }),
  );
  const file = sandbox.write('code.pbm', `P1\n${width * 6} ${pixels.length}\n${pixels.join('\n')}\n`);
  return (await sandbox.run('zbarimg', ['--quiet', '--raw', '--nodbus', file])).stdout.trim();
}

test('pairing shows a code that scans, sends a test, and keeps its topic until asked to rotate it', async () => {
  const sandbox = useSandbox();
  const ntfy = await startNtfy(sandbox);
  const {stdout, topic, phone} = await ntfy.pair();
  expect(await scan(sandbox, stdout)).toBe(`${ntfy.url.replace('http', 'ntfy')}/${topic}?secure=false`);
  expect(stdout).toMatch(/Server: .*127\.0\.0\.1[^]*Android: [^]*iOS: [^]*A phone cannot reach/);
  expect(await phone.events()).toMatchObject([{title: 'bellboard test'}]);
  expect((await sandbox.bellboard(['phone', 'test'])).stdout).toContain('A test push was sent');

  await sandbox.bellboard(['phone', 'off']);
  expect((await sandbox.bellboard(['phone', 'test'])).stderr).toContain('No phone is paired');
  expect((await sandbox.bellboard(['phone', 'pair'])).stdout).toContain(topic);
  expect((await phone.events()).map(({event}) => event).join(' ')).toBe(
    'message message message_clear message_clear message',
  );
  expect((await ntfy.pair(['--rotate'])).topic).not.toBe(topic);
  await sandbox.bellboard(['phone', 'off', '--rotate']);
  expect(sandbox.read(CONFIG)).not.toContain('bb-push');
});

test('another server is told neither the topic nor the login of the first', async () => {
  const sandbox = useSandbox();
  const ntfy = await startNtfy(sandbox);
  const {topic} = await ntfy.pair();
  sandbox.write(LOGIN, {version: 1, server: ntfy.url, authorization: 'Bearer made-up', savedAtMs: 0});
  let heard = '';
  const other = http.createServer(async (request, response) => {
    heard += JSON.stringify([request.url, request.headers, await text(request)]);
    response.writeHead(404).end();
  });
  await once(other.listen(0, '127.0.0.1'), 'listening');
  sandbox.onDispose(() => other.close());
  const url = `http://127.0.0.1:${(other.address() as any).port}`;

  expect((await sandbox.bellboard(['phone', 'pair', '--server', url])).stderr).toContain('error 404');
  expect(heard).toContain('bellboard test');
  expect(heard).not.toMatch(new RegExp(`${topic}|made-up`));
  expect(sandbox.read(CONFIG)).toContain(topic);
});

test('approvals need a yes, can be tried with a harmless request, and end with the next plain pairing', async () => {
  const sandbox = useSandbox();
  const ntfy = await startNtfy(sandbox);
  const unasked = await ntfy.pair(['--approvals']);
  expect(unasked.all).toMatch(/go through[^]*Whoever can read the topic can approve[^]*--yes/);
  expect(fs.existsSync(path.join(sandbox.home, CONFIG))).toBe(false);

  const {phone} = await ntfy.pair(['--approvals', '--yes']);
  const trial = sandbox.bellboard(['phone', 'test', '--buttons']);
  const push = await phone.waitForButtons('Nothing will run');
  await phone.tap(push, 'Deny');
  expect((await trial).stdout).toContain('You tapped Deny');
  expect(await phone.waitForOutcome(push)).toBe('Your tap arrived: Deny');

  await ntfy.pair();
  expect(sandbox.read(CONFIG)).not.toMatch(/approvals|requests/);
});

test('a closed server takes a password or a token, which only its own file ever holds', async () => {
  const sandbox = useSandbox();
  const ntfy = await startNtfy(sandbox, {closed: true});
  expect((await ntfy.pair()).stderr).toMatch(/denies access.*--user NAME or --token/);
  expect((await ntfy.pair(['--user', 'alice'], 'wrong\n')).stderr).toContain('refused the login');
  expect(fs.existsSync(path.join(sandbox.home, LOGIN))).toBe(false);

  const command = [
    process.execPath,
    CLI,
    'phone',
    'pair',
    '--server',
    ntfy.url,
    '--user',
    'alice',
    '--approvals',
  ];
  const pane = await createTmux(sandbox).open(['sh', '-c', '"$@"; sleep 60', 'sh', ...command], {
    width: 80,
    height: 24,
  });
  await pane.waitForText('[y/N]');
  await pane.press('y', 'Enter');
  await pane.waitForText('Password for alice:');
  await pane.type(PASSWORD);
  await pane.press('Enter');
  await pane.waitForText('A phone cannot reach');
  // The whole code must be on this small screen, beside the steps.
  const screen = await pane.waitForText(/▀{30}/);
  expect(screen).not.toContain(PASSWORD);
  const code = screen.replace(/^( +[█▀▄ ]*[█▀▄]).*$/gm, '$1');
  expect(await scan(sandbox, code)).toContain(/bb-push-\w+/.exec(screen)[0]);

  const {all, phone} = await ntfy.pair(['--token'], `${ntfy.token}\r\n`);
  expect(await phone.events()).toHaveLength(2);
  expect(all).not.toContain(ntfy.token);
  const {stdout: holders} = await sandbox.run('grep', ['-rl', ntfy.token, '.']);
  expect(holders).toBe(`./${LOGIN}`);
  expect(fs.statSync(path.join(sandbox.home, LOGIN)).mode & 0o777).toBe(0o600);

  await ntfy.admin('access', '--reset', 'everyone');
  expect((await ntfy.pair(['--approvals', '--yes'])).stderr).toContain("everyone 'bb-reply-*' write-only");
});
