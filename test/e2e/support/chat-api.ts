// A scripted Chat Completions API on loopback, for OpenCode, Pi and Copilot CLI.
//
//   const api = await startChatApi(sandbox);
//   const gate = createGate();
//   const marker = api.script([call('bash', {command: 'ls'}), {text: 'Hello.', stall: gate}]);
//   // Send a prompt that holds the marker, wait for `gate.reached`, then call `gate.open()`.
//   api.totals(); // {input, output, cacheRead, cacheWrite}
import {once} from 'node:events';
import http from 'node:http';
import {json} from 'node:stream/consumers';
import {pass} from './messages-api.ts';
import {createUsageLog} from './usage-log.ts';

export {call, createGate} from './messages-api.ts';

/** `input` leaves out `cacheRead`, and `output` includes `reasoning`. */
const USAGE = {input: 200, cacheRead: 1000, output: 50, reasoning: 10};
const MARKER = /(?<=\[\[script )\d+/g;
const ASKS_FOR_SUMMARY = /summar(y|ize)/i;

const textOf = (message) => JSON.stringify(message?.content ?? '');

/**
 * `script(steps)` gives a marker. A prompt that holds it gets those steps, one for each request, and "Done." after
 * them. A step is text, or {text, tools, usage, error: {status, message, headers}, repeat (answers every further
 * request too), after: gate (before the first token), stall: gate (after the text)}.
 */
export async function startChatApi(sandbox) {
  const scripts: any[][] = [];
  let serial = 0;
  const api: any = {
    /** The body of every request. */
    requests: [],
    ...createUsageLog(),
    /** The step that answers a request for a compaction's summary. OpenCode 2 refuses one without its headings. */
    compaction: '## Objective\nA summary.\n\n## Work State\nNone.\n\n## Next Move\nNone.',
    script: (steps) => `[[script ${scripts.push([...steps]) - 1}]]`,
    /** Whether the agent has sent this text to the model. */
    received: (text) =>
      api.requests.some(({messages}) => messages.some((message) => textOf(message).includes(text))),
  };

  function nextStep({messages}) {
    const markers = messages.flatMap(
      (message) => (message.role === 'user' && textOf(message).match(MARKER)) || [],
    );
    const steps = scripts[markers.at(-1)] ?? [];
    return (steps[0]?.repeat === true ? steps[0] : steps.shift()) ?? 'Done.';
  }

  const server = http.createServer(async (request, response) => {
    const body: any = await json(request).catch(() => undefined);
    if (!body?.messages) return void response.writeHead(404).end();
    api.requests.push(body);
    const purpose = purposeOf(body);
    const step =
      purpose === 'turn' ? nextStep(body) : purpose === 'title' ? 'A scripted title' : api.compaction;
    const usage = await reply(response, body, typeof step === 'string' ? {text: step} : step, ++serial);
    if (usage) api.sent.push({purpose, ...usage});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.onDispose(() => server.close().closeAllConnections());
  api.url = `http://127.0.0.1:${(server.address() as any).port}/v1`;
  return api;
}

function purposeOf({messages, tools}) {
  if (!tools?.length) return /\btitle\b/i.test(textOf(messages[0])) ? 'title' : 'compaction';
  const last = messages.at(-1);
  const isSummary =
    last.role === 'user' && !textOf(last).match(MARKER) && ASKS_FOR_SUMMARY.test(textOf(last));
  return isSummary ? 'compaction' : 'turn';
}

/** Sends one step, and gives its usage unless it failed or the agent stopped listening. */
async function reply(response, {model, stream}, {text, tools = [], error, usage, after, stall}: any, serial) {
  await pass(after);
  if (error) {
    const {status, headers, ...rest} = error;
    response.writeHead(status, {'content-type': 'application/json', ...headers});
    return void response.end(JSON.stringify({error: rest}));
  }
  const tokens = {...USAGE, ...usage};
  const counts = {
    prompt_tokens: tokens.input + tokens.cacheRead,
    completion_tokens: tokens.output,
    total_tokens: tokens.input + tokens.cacheRead + tokens.output,
    prompt_tokens_details: {cached_tokens: tokens.cacheRead},
    completion_tokens_details: {reasoning_tokens: tokens.reasoning},
  };
  const calls = tools.map(({name, input}, index) => ({
    index,
    id: `call_${serial}_${index}`,
    type: 'function',
    function: {name, arguments: JSON.stringify(input)},
  }));
  const message = {role: 'assistant', content: text ?? null, ...(calls.length > 0 && {tool_calls: calls})};
  const end = {index: 0, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop'};
  const header = {id: `chatcmpl-${serial}`, created: Math.floor(Date.now() / 1000), model};
  const send = (fields) =>
    response.write(`data: ${JSON.stringify({...header, object: 'chat.completion.chunk', ...fields})}\n\n`);

  response.writeHead(200, {'content-type': stream ? 'text/event-stream' : 'application/json'});
  if (stream) send({choices: [{index: 0, delta: message, finish_reason: null}]});
  await pass(stall);
  if (response.destroyed) return undefined;
  if (stream) {
    send({choices: [{...end, delta: {}}]});
    send({choices: [], usage: counts});
    response.end('data: [DONE]\n\n');
  } else {
    const choices = [{...end, message}];
    response.end(JSON.stringify({...header, object: 'chat.completion', choices, usage: counts}));
  }
  return tokens;
}
