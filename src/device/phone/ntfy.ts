import type {IncomingMessage} from 'node:http';
import {setTimeout as pause} from 'node:timers/promises';
import * as z from 'zod/mini';
import {parseJson} from '../../core/json.ts';
import {SECOND_MS} from '../../core/time.ts';
import {readLines} from '../../system/lines.ts';
import type {Account} from './account.ts';
import {NtfyError, refusal, unreached} from './failure.ts';

const CALL_TIMEOUT_MS = 10 * SECOND_MS;
/** Two of the server's keepalives, and some slack. */
const SILENCE_MS = 100 * SECOND_MS;
const DENIED_RETRIES_MS = [20, 100, 300];
const MAX_ANSWER_LENGTH = 32 * 1024;

/** A button that posts `body` to `url`. */
export interface Action {
  action: 'http';
  label: string;
  url: string;
  method: 'POST';
  body: string;
  clear: true;
}

/** A message, in the terms of ntfy's JSON. */
export interface Message {
  topic: string;
  sequence_id?: string;
  title?: string;
  message: string;
  priority?: number;
  actions?: Action[];
}

const eventSchema = z.object({event: z.string(), message: z.optional(z.string())});

interface Call {
  method: string;
  path: string;
  body?: string;
  signal: AbortSignal;
}

/** Redirects are not followed, so the login reaches no other server. */
async function open({server, authorization}: Account, {method, path, body, signal}: Call) {
  const {request} = server.startsWith('https:') ? await import('node:https') : await import('node:http');
  const headers = authorization ? {authorization} : {};
  return new Promise<IncomingMessage>((resolve, reject) => {
    // A pooled connection would be dead after a suspend or a change of network.
    const sent = request(
      server + path,
      {method, headers, signal, agent: false, timeout: SILENCE_MS},
      resolve,
    );
    sent.on('timeout', () => sent.destroy(new Error('it went silent')));
    sent.on('error', reject).end(body);
  });
}

/** ntfy mixes up who is logged in when calls from one address overlap, and then denies one that has the right. */
async function openPatiently(account: Account, call: Call): Promise<IncomingMessage> {
  for (const delayMs of account.authorization ? DENIED_RETRIES_MS : []) {
    const response = await open(account, call);
    if (response.statusCode !== 403) return response;
    response.destroy();
    await pause(delayMs);
  }
  return open(account, call);
}

async function readAnswer(response: IncomingMessage): Promise<string> {
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += chunk;
    if (text.length > MAX_ANSWER_LENGTH) break;
  }
  return text;
}

async function perform<T>(account: Account, call: Call, read: (response: IncomingMessage) => Promise<T>) {
  const {host} = new URL(account.server);
  try {
    const response = await openPatiently(account, call);
    if (response.statusCode === 200) return await read(response);
    throw refusal(host, response.statusCode ?? 0, await readAnswer(response), Date.now());
  } catch (error) {
    if (error instanceof NtfyError) throw error;
    throw unreached(host, call.signal.aborted ? 'no answer in time' : error);
  }
}

function ask(account: Account, method: string, path: string, body?: string): Promise<string> {
  return perform(account, {method, path, body, signal: AbortSignal.timeout(CALL_TIMEOUT_MS)}, readAnswer);
}

/** Publishes a message. This and every call below rejects only with `NtfyError`. */
export async function publish(account: Account, message: Message): Promise<void> {
  const answer = await ask(account, 'POST', '/', JSON.stringify(message));
  // The login page of a hotel's network, or a mistyped address, also answers with 200.
  if (!parseJson(answer, eventSchema))
    throw unreached(new URL(account.server).host, 'the answer was not from ntfy');
}

/** Dismisses a notification on the phones that can do so. */
export async function clear(account: Account, topic: string, sequenceId: string): Promise<void> {
  await ask(account, 'PUT', `/${topic}/${sequenceId}/clear`).catch((error: NtfyError) => {
    // A server before 2.16 cannot clear, and reaches the phone all the same.
    if (!error.isFinal) throw error;
  });
}

/** Rejects unless the account may read the topic. */
export async function checkReadable(account: Account, topic: string): Promise<void> {
  await ask(account, 'GET', `/${topic}/auth`);
}

/** How many messages the server still takes today, when it says. */
export async function messagesLeft(account: Account): Promise<number | undefined> {
  const answer = await ask(account, 'GET', '/v1/account').catch(() => '');
  return parseJson(answer, z.object({stats: z.object({messages_remaining: z.number()})}))?.stats
    .messages_remaining;
}

/** The texts of the messages that the server has stored for a topic, the oldest first. */
export async function storedMessages(account: Account, topic: string): Promise<string[]> {
  const answer = await ask(account, 'GET', `/${topic}/json?poll=1&since=all`);
  return answer.split('\n').flatMap((line) => parseJson(line, eventSchema)?.message ?? []);
}

/** Reports a topic's events, from its first message on, until the stream breaks or is aborted. It always rejects. */
export function subscribe(
  account: Account,
  topic: string,
  signal: AbortSignal,
  onEvent: (event: z.infer<typeof eventSchema>) => void,
): Promise<never> {
  // Resuming from the last id would lose messages, since live ones can overtake the backlog.
  return perform(account, {method: 'GET', path: `/${topic}/json?since=all`, signal}, (response) => {
    readLines(response, MAX_ANSWER_LENGTH, (line) => {
      const event = parseJson(line, eventSchema);
      if (event) onEvent(event);
    });
    return new Promise<never>((_resolve, reject) => {
      response.on('error', reject).on('close', () => reject(new Error('it closed the connection')));
    });
  });
}
