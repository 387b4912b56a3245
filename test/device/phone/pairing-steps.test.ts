import {expect, test} from 'vitest';
import {randomTopic} from '../../../src/device/phone/ntfy.ts';
import {pairingSteps} from '../../../src/device/phone/pairing-steps.ts';

const topic = randomTopic('push');

function show(server, {columns = 80, approvals = false, authorization = ''} = {}) {
  const settings: any = {privacy: 'normal', phone: {topic, approvals, detail: approvals ? 'full' : 'terse'}};
  return pairingSteps(settings, {server, authorization}, {columns, hasColour: false});
}

const codeLines = (lines) => lines.filter((line) => /[█▀▄]/.test(line));

test.each([
  'https://ntfy.sh',
  'https://ntfy.home.example.org',
  'http://127.0.0.1:2586',
  'http://192.168.100.200:2586',
])(
  'the code and every step for %s fit on an 80×24 screen, with the command and the next prompt',
  (server) => {
    for (const options of [{}, {approvals: true, authorization: 'Bearer made-up'}]) {
      const text = show(server, options);
      expect(text.split('\n').length).toBeLessThanOrEqual(21);
      expect(Math.max(...text.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80);
      for (const part of [server, topic, 'Android:', 'iOS:']) expect(text).toContain(part);
    }
  },
);

test('on a narrow screen the steps come first, so that the code stays in view', () => {
  const lines = show('https://ntfy.sh', {columns: 50}).split('\n');
  expect(lines.slice(-codeLines(lines).length)).toEqual(codeLines(lines));
  expect(codeLines(lines).join('')).toMatch(/^[█▀▄ ]+$/);
});

test.each([
  ['http://localhost:2586', true],
  ['http://127.0.0.1', true],
  ['https://[::1]', true],
  ['http://192.168.1.20', false],
  ['https://localhost.example.org', false],
])('for %s, the warning that a phone cannot reach it is %s', (server, isWarned) => {
  expect(show(server).includes('A phone cannot reach')).toBe(isWarned);
});
