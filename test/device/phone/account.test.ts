import http from 'node:http';
import {expect, onTestFinished, test} from 'vitest';
import {accountOf, parseServer, saveLogin} from '../../../src/device/phone/account.ts';
import {publish} from '../../../src/device/phone/ntfy.ts';
import {enterSandbox} from '../../support/scratch.ts';

const account = (server, allowHttp = false) => accountOf({server, allowHttp});

test('a login belongs to the one server that it was given for', () => {
  enterSandbox();
  saveLogin({server: 'https://ntfy.example', authorization: 'Bearer x'});
  expect(account('https://NTFY.example:443/').authorization).toBe('Bearer x');
  for (const other of ['http://ntfy.example', 'https://ntfy.example:8443', 'https://ntfy.example.test']) {
    expect(account(other, true).authorization).toBeUndefined();
  }
});

test('plain HTTP needs loopback or an explicit choice', () => {
  enterSandbox();
  for (const host of ['localhost', '127.0.0.1', '[::1]'])
    expect(account(`http://${host}`).server).toBe(`http://${host}`);
  for (const host of ['ntfy.example', '127.0.0.1.example'])
    expect(() => account(`http://${host}`)).toThrow('--allow-http');
});

test.each([
  'https://alice:hunter2@ntfy.example',
  'https://ntfy.example/?auth=hunter2',
  'hunter2',
  'ftp://hunter2',
])('the address %s is refused, and not repeated', (address) =>
  expect(() => parseServer(address)).toThrow(/^(?!.*hunter2).*address must/),
);

test.each([
  [307, 'answered with error 307'],
  [200, 'the answer was not from ntfy'],
])('a web server that answers %i is not taken for ntfy, nor followed', async (status, text) => {
  let requests = 0;
  const server = http.createServer((_request, response) => {
    requests++;
    response.writeHead(status, {location: '/elsewhere'}).end('<html>'.repeat(100_000));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  await expect(publish({server: url}, {topic: 't', message: 'm'})).rejects.toThrow(text);
  expect(requests).toBe(1);
});
