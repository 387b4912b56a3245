import {once} from 'node:events';
import http from 'node:http';
import {json} from 'node:stream/consumers';
import {createUsageLog} from './usage-log.ts';

let lastId = 0;
const USAGE = {
  input_tokens: 12_000,
  input_tokens_details: {cached_tokens: 2000},
  output_tokens: 300,
  output_tokens_details: {reasoning_tokens: 100},
  total_tokens: 12_300,
};

/** The model says this. */
export const say = (text) => ({
  type: 'message',
  id: `msg_${++lastId}`,
  role: 'assistant',
  content: [{type: 'output_text', text}],
});

/** The model calls a tool by its name. */
export const call = (name, input, namespace?) => ({
  type: 'function_call',
  call_id: `call_${++lastId}`,
  name,
  namespace,
  arguments: JSON.stringify(input),
});

/** The model runs JavaScript that calls tools, which is how it is offered commands and patches. */
export const code = (input) => ({type: 'custom_tool_call', call_id: `call_${++lastId}`, name: 'exec', input});

/** The JavaScript that asks to run a command outside the sandbox. */
export function escalate(cmd) {
  const input = {cmd, sandbox_permissions: 'require_escalated', justification: 'It needs to write.'};
  return `tools.exec_command(${JSON.stringify(input)})`;
}

/** The model runs a command that needs approval. */
export const command = (cmd) => code(`text(await ${escalate(cmd)})`);

/** The model adds a file, which needs approval. */
export function addFile(name, line) {
  const patch = `*** Begin Patch\n*** Add File: ${name}\n+${line}\n*** End Patch\n`;
  return code(`text(await tools.apply_patch(${JSON.stringify(patch)}))`);
}

/** The API refuses the request. */
export const failure = (status, error, headers = {}) => ({status, error, headers});

/** A `step` that responds once `release` is called. `asked` resolves when Codex waits for it. */
export function held(item) {
  let release, onAsked;
  const released = new Promise((resolve) => (release = resolve));
  const asked = new Promise((resolve) => (onAsked = resolve));
  function step() {
    onAsked();
    return released.then(() => item);
  }
  return {step, asked, release};
}

/** The response never comes. */
export const stall = () => new Promise(() => {});

/**
 * A Responses API on loopback. A prompt's script has one step for each response: an item, a `failure`, or a function
 * that resolves to one of those. When the steps are used up, the model says "Finished."
 */
export async function startResponsesApi() {
  const scripts = new Map<string, any[]>();
  const requests: any[] = [];
  const usageLog = createUsageLog();
  const [upcoming, reviews]: any[][] = [[], []];

  function nextStep(body) {
    const wanted = body.text?.format?.schema?.properties;
    if (wanted?.title) return say(JSON.stringify({title: 'Scripted title'}));
    if (wanted?.outcome) return reviews.shift();
    if (upcoming.length > 0) return upcoming.shift();
    const texts = body.input.filter(({role}) => role !== 'assistant').flatMap(({content}) => content ?? []);
    const prompts = texts.map(({text, encrypted_content}) => text ?? encrypted_content);
    return scripts.get(prompts.findLast((text) => scripts.has(text)))?.shift() ?? say('Finished.');
  }

  async function respond(request, response) {
    if (request.method !== 'POST') return response.writeHead(404).end();
    const body = await json(request);
    requests.push(body);
    const step = nextStep(body);
    const item = typeof step === 'function' ? await step() : step;
    if (item.error)
      return response.writeHead(item.status, item.headers).end(JSON.stringify({error: item.error}));
    const {cached_tokens: cacheRead} = USAGE.input_tokens_details;
    const purpose = body.text?.format?.schema?.properties?.title ? 'title' : 'turn';
    usageLog.sent.push({
      purpose,
      input: USAGE.input_tokens - cacheRead,
      output: USAGE.output_tokens,
      cacheRead,
    });
    const id = `resp_${++lastId}`;
    const events = [
      {type: 'response.created', response: {id}},
      {type: 'response.output_item.done', item},
      {type: 'response.completed', response: {id, usage: USAGE}},
    ];
    response.writeHead(200, {'content-type': 'text/event-stream'});
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  }

  const server = http.createServer((request, response) =>
    respond(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as any).port}/v1`,
    script: (prompt, steps) => void scripts.set(prompt, [...steps]),
    /** The step for the next request, whatever its prompt. */
    next: (step) => void upcoming.push(step),
    /** The step for the next request of Codex's own reviewer. */
    review: (step) => void reviews.push(step),
    /** The body of every request. */
    requests,
    ...usageLog,
    /** Whether Codex has sent this text to the model. */
    received: (text) => requests.some((body) => JSON.stringify(body.input).includes(text)),
    /** The user's messages in the latest request that has this one, in order. */
    promptsWith: (text) =>
      requests
        .filter((body) => !body.text?.format)
        .map(({input}) => input.filter(({role}) => role === 'user').map(({content}) => content[0].text))
        .findLast((prompts) => prompts.includes(text)) ?? [],
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
