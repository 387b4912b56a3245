import {expect, test} from 'vitest';
import {readNtfyAccount, parseServer, saveLogin} from '../../../src/device/phone/account.ts';
import {enterSandbox} from '../../support/scratch.ts';

const account = (server, allowHttp = false) => readNtfyAccount({server, allowHttp});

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
