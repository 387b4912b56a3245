// Servers that behave in ways that the real one cannot be made to on demand.
import http from 'node:http';
import {expect, onTestFinished, test, vi} from 'vitest';
import {createButtons} from '../../../src/device/phone/buttons.ts';
import {clear, publish} from '../../../src/device/phone/ntfy.ts';
import {waitFor} from '../../support/wait.ts';

async function serve(answer) {
  const server = http.createServer((request, response) => answer(response, request));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

test.each([
  [307, 'answered with error 307'],
  [200, 'the answer was not from ntfy'],
])('a web server that answers %i is not taken for ntfy, nor followed', async (status, text) => {
  let requests = 0;
  const url = await serve((response) => {
    requests++;
    response.writeHead(status, {location: '/elsewhere'}).end('<html>'.repeat(100_000));
  });
  await expect(publish({server: url}, {topic: 't', message: 'm'})).rejects.toThrow(text);
  expect(requests).toBe(1);
});

test('a server that is too old to clear a push is not at fault', async () => {
  const server = await serve((response) => response.writeHead(404).end('{"code":40401,"http":404}'));
  await expect(clear({server}, 't', 'id')).resolves.toBeUndefined();
});

test('a login that is denied once is tried again, and one that is always denied is reported', async () => {
  let denials = 1;
  const server = await serve((response) =>
    response.writeHead(denials-- > 0 ? 403 : 200).end('{"event":"message"}'),
  );
  const send = () => publish({server, authorization: 'Bearer made-up'}, {topic: 't', message: 'm'});
  await expect(send()).resolves.toBeUndefined();
  denials = Infinity;
  await expect(send()).rejects.toThrow('denies access');
});

test('a tap that the server stores only after our stream has opened is not lost', async () => {
  const server = await serve((response, {url}) => {
    if (url.includes('poll=1')) response.end(JSON.stringify({event: 'message', message: actions[0].body}));
    else response.write('{"event":"open"}\n');
  });
  const onTap = vi.fn();
  const {actions, revoke} = createButtons({server}, () => {}).offer([{label: 'Allow'}], onTap);
  onTestFinished(revoke);
  await waitFor(() => onTap.mock.calls.length > 0);
  expect(onTap).toHaveBeenCalledExactlyOnceWith({label: 'Allow'}, false);
});
