import * as z from 'zod/mini';
import {codeOf, messageOf, UserError} from '../../core/errors.ts';
import {parseJson} from '../../core/json.ts';
import {cleanLine} from '../../core/text.ts';
import {DAY_MS, formatClock, MINUTE_MS, SECOND_MS} from '../../core/time.ts';

const DAILY_QUOTA = 42_908;
const FAILED_LOGINS = 42_909;

/** A call to the server that failed. Its message gives the remedy, and holds no topic or login. */
export class NtfyError extends UserError {
  /** Null when the server gave no answer, so that it may yet have acted. */
  readonly status: number | null;
  /** How long to wait before the next call to the server. */
  readonly retryAfterMs: number;
  /** ntfy itself rejected this call, and would reject it again. */
  readonly isFinal: boolean;

  constructor(message: string, status: number | null, {retryAfterMs = 0, isFinal = false} = {}) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
    this.isFinal = isFinal;
  }
}

/** The error for a server that was not reached. */
export function unreachableError(host: string, error: unknown): NtfyError {
  const code = codeOf(error);
  const reason = typeof code === 'string' ? code : cleanLine(messageOf(error), 80);
  // macOS gives this code to an application that may not use the local network.
  const permission =
    process.platform === 'darwin' && code === 'EHOSTUNREACH'
      ? ' Allow your terminal under System Settings, Privacy & Security, Local Network.'
      : '';
  return new NtfyError(
    `${host} cannot be reached (${reason}). Check the network and the server.${permission}`,
    null,
  );
}

/** The error for an answer other than success. */
export function responseError(host: string, status: number, body: string, nowMs: number): NtfyError {
  const code = parseJson(body, z.object({code: z.number()}))?.code;
  const refuse = (text: string, retryAfterMs: number) =>
    new NtfyError(`${host} ${text}`, status, {retryAfterMs});
  const logIn = 'Run `bellboard phone pair` with --user NAME or --token';
  // Thirty failed logins lock the right password out too.
  if (status === 401) return refuse(`refused the login. ${logIn}.`, Infinity);
  if (status === 403)
    return refuse(`denies access to the topic. ${logIn}, or grant it access.`, 5 * MINUTE_MS);
  if (code === FAILED_LOGINS) return refuse('saw too many failed logins. Wait a few minutes.', 5 * MINUTE_MS);
  if (code === DAILY_QUOTA) {
    const retryAfterMs = DAY_MS - (nowMs % DAY_MS);
    const clock = formatClock(nowMs + retryAfterMs);
    return refuse(`takes no more messages today. Its quota starts again at ${clock}.`, retryAfterMs);
  }
  if (status === 429) return refuse('asks for fewer requests. Wait a few seconds.', 5 * SECOND_MS);
  const text = `${host} answered with error ${code ?? status}. Check that it is a working ntfy server.`;
  // Other errors can be temporary: a hotel's login page redirects, and a proxy says 404 while its server restarts.
  return new NtfyError(text, status, {isFinal: code !== undefined && status < 500});
}
