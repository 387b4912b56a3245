import {once} from 'node:events';
import http from 'node:http';
import {text} from 'node:stream/consumers';
import {waitFor} from '../../support/wait.ts';

/** A stand-in for the ntfy server on loopback. Set `refuseWith` to one of ntfy's error codes to make it refuse. */
export async function startFakeNtfy(sandbox) {
  const replies = [];
  const streams = [];
  const deliver = (stream, {path, message}) =>
    stream.path === path && stream.response.write(`${JSON.stringify({event: 'message', message})}\n`);

  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    const [, path, sequenceId] = request.url.split('/');
    if (request.method === 'GET') {
      // Only a subscription stays open.
      if (!request.url.endsWith('/json?since=all')) return void response.end();
      response.write('{"event":"open"}\n');
      streams.push({path, response});
      return replies.forEach((reply) => deliver({path, response}, reply));
    }
    ntfy.calls++;
    if (ntfy.refuseWith)
      return void response
        .writeHead(Math.floor(ntfy.refuseWith / 100))
        .end(JSON.stringify({code: ntfy.refuseWith}));
    if (request.method === 'PUT') ntfy.cleared.push(sequenceId);
    else ntfy.messages.push(JSON.parse(body));
    response.end('{"event":"message"}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.onDispose(() => (server.closeAllConnections(), server.close()));

  const describe = () => JSON.stringify(ntfy, null, 1);
  const ntfy = {
    url: `http://127.0.0.1:${(server.address() as any).port}`,
    refuseWith: 0,
    calls: 0,
    messages: [],
    cleared: [],
    /** The last message of each notification that has not been cleared. */
    showing: () =>
      [...new Map(ntfy.messages.map((message) => [message.sequence_id, message])).values()].filter(
        ({sequence_id}) => !ntfy.cleared.includes(sequence_id),
      ),
    /** Posts to the reply topic of that push, as a button does. */
    post(push, message) {
      const reply = {path: push.actions[0].url.split('/').at(-1), message};
      replies.push(reply);
      for (const stream of streams) deliver(stream, reply);
    },
    tap: (push, label) => ntfy.post(push, push.actions.find((action) => action.label === label).body),
    waitForButtons: (wanted, ...others) =>
      waitFor(
        () =>
          ntfy.messages.find(
            (push) => push.actions && push.message.includes(wanted) && !others.includes(push),
          ),
        describe,
      ),
    /** Waits until that push is cleared, and gives what it said last. */
    async waitForOutcome({sequence_id: id}) {
      await waitFor(() => ntfy.cleared.includes(id), describe);
      return ntfy.messages.findLast(({sequence_id}) => sequence_id === id).message;
    },
  };
  return ntfy;
}
