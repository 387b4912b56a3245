import {once} from 'node:events';
import http from 'node:http';
import {json} from 'node:stream/consumers';
import {createUsageLog} from './usage-log.ts';

/** A step that calls one tool. */
export const call = (name, input) => ({tools: [{name, input}]});

/** A step that runs a shell command. */
export const bash = (command, extra = {}) => call('Bash', {command, description: 'Run a command', ...extra});

/** For a step's `after` or `stall`: holds the reply until the test opens it. `reached` tells that the agent waits there. */
export function createGate() {
  const gate: any = {reached: false};
  gate.opened = new Promise((resolve) => (gate.open = resolve));
  return gate;
}

const textOf = (message) => JSON.stringify(message.content);

/**
 * A scripted Messages API on loopback. `script(steps)` gives a marker; a prompt that holds it gets those steps, one
 * for each request, and "Done." after them. A step is text, or {text, tools, error: {status, headers, type, message}, usage,
 * after: gate (before the first token), stall: gate (after the text)}, or a function that gives a step for each try.
 */
export async function startMessagesApi(sandbox) {
  const scripts: any[][] = [];
  let replies = 0;
  const api: any = {
    /** The body of every request that offered tools. */
    requests: [],
    ...createUsageLog(),
    /** A gate at which requests to count tokens wait before they fail. */
    countingGate: undefined,
    /** The step that answers a request for a compaction's summary. */
    compaction: {text: '<analysis>None.</analysis><summary>A summary.</summary>'},
    /** Answers any other request, when it gives a step. */
    intercept: () => undefined,
    script: (steps) => `[[script ${scripts.push(steps) - 1}]]`,
    received: (text) =>
      api.requests.some(({messages}) => messages.some((message) => textOf(message).includes(text))),
  };

  function stepFor(body) {
    const intercepted = api.intercept(body);
    if (intercepted) return intercepted;
    const last = textOf(body.messages.findLast(({role}) => role === 'user'));
    if (last.includes('SUGGESTION MODE')) return '';
    if (last.includes('a <summary> block')) return api.compaction;
    if (!body.tools?.length) return '{"title":"A scripted title"}';
    api.requests.push(body);
    const marker = /(?<=\[\[script )\d+/g;
    const start = body.messages.findLastIndex(
      (message) => message.role === 'user' && textOf(message).match(marker),
    );
    if (start < 0) return 'Done.';
    const taken = body.messages.slice(start).filter(({role}) => role === 'assistant').length;
    return scripts[textOf(body.messages[start]).match(marker).at(-1)][taken] ?? 'Done.';
  }

  const server = http.createServer(async (request, response) => {
    const body: any = await json(request).catch(() => undefined);
    if (request.url.includes('count_tokens')) await pass(api.countingGate);
    if (!body?.messages || request.url.includes('count_tokens')) return void response.writeHead(404).end();
    const found = stepFor(body);
    const step = typeof found === 'function' ? found() : found;
    const purpose = step === api.compaction ? 'compaction' : step && body.tools?.length ? 'turn' : 'title';
    const onUsage = (usage) => api.sent.push({purpose, ...usage});
    await reply(response, body, {...(typeof step === 'string' ? {text: step} : step), onUsage}, ++replies);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.onDispose(() => server.close().closeAllConnections());
  api.url = `http://127.0.0.1:${(server.address() as any).port}`;
  return api;
}

/** Waits at a gate, if the step has one. */
export async function pass(gate) {
  if (!gate) return;
  gate.reached = true;
  await gate.opened;
}

async function reply(response, {model, stream}, step, serial) {
  const {text, tools = [], error, usage, after, stall, onUsage} = step;
  await pass(after);
  if (error) {
    const {status, headers, ...rest} = error;
    response.writeHead(status, {'content-type': 'application/json', ...headers});
    return void response.end(JSON.stringify({type: 'error', error: rest}));
  }
  const counts = {
    input_tokens: 10,
    output_tokens: 50,
    cache_read_input_tokens: 20_000,
    cache_creation_input_tokens: 1000,
    ...usage,
  };
  // The first event has the counts, so a reply that is interrupted has been counted too.
  onUsage({
    input: counts.input_tokens,
    output: counts.output_tokens,
    cacheRead: counts.cache_read_input_tokens,
    cacheWrite: counts.cache_creation_input_tokens,
  });
  const message = {
    id: `msg_${serial}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    usage: counts,
  };
  if (!stream) {
    response.writeHead(200, {'content-type': 'application/json'});
    return void response.end(
      JSON.stringify({...message, content: [{type: 'text', text}], stop_reason: 'end_turn'}),
    );
  }

  response.writeHead(200, {'content-type': 'text/event-stream', 'request-id': `req_${serial}`});
  const send = (type, fields = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({type, ...fields})}\n\n`);
  const blocks = tools.map(({name, input}, index) => [
    {type: 'tool_use', id: `toolu_${serial}_${index}`, name, input: {}},
    {type: 'input_json_delta', partial_json: JSON.stringify(input)},
  ]);
  if (text !== undefined)
    blocks.unshift([
      {type: 'text', text: ''},
      {type: 'text_delta', text},
    ]);
  send('message_start', {message});
  for (const [index, [block, delta]] of blocks.entries()) {
    send('content_block_start', {index, content_block: block});
    send('content_block_delta', {index, delta});
    await pass(stall);
    send('content_block_stop', {index});
  }
  send('message_delta', {delta: {stop_reason: tools.length > 0 ? 'tool_use' : 'end_turn'}, usage: counts});
  send('message_stop');
  response.end();
}
