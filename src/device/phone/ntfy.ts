import type {IncomingMessage} from 'node:http';
import {setTimeout as pause} from 'node:timers/promises';
import * as z from 'zod/mini';
import {parseJson} from '../../core/json.ts';
import {SECOND_MS} from '../../core/time.ts';
import {readLines} from '../../system/lines.ts';
import type {NtfyAccount} from './account.ts';
import {NtfyError, responseError, unreachableError} from './errors.ts';

const CALL_TIMEOUT_MS = 10 * SECOND_MS;
/** Two of the server's keepalives, and some slack. */
const SILENCE_MS = 100 * SECOND_MS;
const DENIED_RETRIES_MS = [20, 100, 300];
const MAX_ANSWER_LENGTH = 32 * 1024;

/** A button that posts `body` to `url`. */
export interface NtfyAction {
  action: 'http';
  label: string;
  url: string;
  method: 'POST';
  body: string;
  clear: true;
}

/** A message, in the terms of ntfy's JSON. */
export interface NtfyMessage {
  topic: string;
  sequence_id?: string;
  title?: string;
  message: string;
  priority?: number;
  actions?: NtfyAction[];
}

const eventSchema = z.object({event: z.string(), message: z.optional(z.string())});

interface Call {
  method: string;
  path: string;
  body?: string;
  signal: AbortSignal;
}

/** Redirects are not followed, so the login reaches no other server. */
async function open({server, authorization}: NtfyAccount, {method, path, body, signal}: Call) {
  const {request} = server.startsWith('https:') ? await import('node:https') : await import('node:http');
  const headers = authorization ? {authorization} : {};
  return new Promise<IncomingMessage>((resolve, reject) => {
    // A pooled connection would be dead after a suspend or a change of network.
    const options = {method, headers, signal, agent: false, timeout: SILENCE_MS};
    const sent = request(server + path, options, resolve);
    sent.on('timeout', () => sent.destroy(new Error('it went silent')));
    sent.on('error', reject).end(body);
  });
}

/** ntfy mixes up who is logged in when calls from one address overlap, and can then deny a valid login. */
async function openWithRetries(account: NtfyAccount, call: Call): Promise<IncomingMessage> {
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

async function perform<T>(account: NtfyAccount, call: Call, read: (response: IncomingMessage) => Promise<T>) {
  const {host} = new URL(account.server);
  try {
    const response = await openWithRetries(account, call);
    if (response.statusCode === 200) return await read(response);
    throw responseError(host, response.statusCode ?? 0, await readAnswer(response), Date.now());
  } catch (error) {
    if (error instanceof NtfyError) throw error;
    throw unreachableError(host, call.signal.aborted ? 'no answer in time' : error);
  }
}

function callServer(account: NtfyAccount, method: string, path: string, body?: string): Promise<string> {
  return perform(account, {method, path, body, signal: AbortSignal.timeout(CALL_TIMEOUT_MS)}, readAnswer);
}

/** Publishes a message. This and every call below rejects only with `NtfyError`. */
export async function publish(account: NtfyAccount, message: NtfyMessage): Promise<void> {
  const answer = await callServer(account, 'POST', '/', JSON.stringify(message));
  // The login page of a hotel's network, or a mistyped address, also answers with 200.
  if (!parseJson(answer, eventSchema))
    throw unreachableError(new URL(account.server).host, 'the answer was not from ntfy');
}

/** Dismisses a notification on the phones that can do so. */
export async function clear(account: NtfyAccount, topic: string, sequenceId: string): Promise<void> {
  await callServer(account, 'PUT', `/${topic}/${sequenceId}/clear`).catch((error: NtfyError) => {
    // A server before 2.16 cannot clear, and reaches the phone all the same.
    if (!error.isFinal) throw error;
  });
}

/** Rejects unless the account may read the topic. */
export async function checkReadable(account: NtfyAccount, topic: string): Promise<void> {
  await callServer(account, 'GET', `/${topic}/auth`);
}

/** How many messages the server still takes today, when it says. */
export async function messagesLeft(account: NtfyAccount): Promise<number | undefined> {
  const answer = await callServer(account, 'GET', '/v1/account').catch(() => '');
  return parseJson(answer, z.object({stats: z.object({messages_remaining: z.number()})}))?.stats
    .messages_remaining;
}

/** The texts of the messages that the server has stored for a topic, the oldest first. */
export async function storedMessages(account: NtfyAccount, topic: string): Promise<string[]> {
  const answer = await callServer(account, 'GET', `/${topic}/json?poll=1&since=all`);
  return answer.split('\n').flatMap((line) => parseJson(line, eventSchema)?.message ?? []);
}

/** Reports a topic's events, from its first message on, until the stream breaks or is aborted. It always rejects. */
export function subscribe(
  account: NtfyAccount,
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

/** 128 random bits, in letters and digits that are fit for a topic and can be typed on a phone. */
export function randomName(): string {
  const [high = 0n, low = 0n] = crypto.getRandomValues(new BigUint64Array(2));
  return ((high << 64n) | low).toString(36).padStart(25, '0');
}

/** A topic that nobody can guess. The prefix lets a private server grant access by pattern. */
export function randomTopic(use: 'push' | 'reply'): string {
  return `bb-${use}-${randomName()}`;
}
