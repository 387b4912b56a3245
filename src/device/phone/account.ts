import * as z from 'zod/mini';
import {UserError} from '../../core/errors.ts';
import {parseJson} from '../../core/json.ts';
import type {Settings} from '../../core/settings.ts';
import {configPath} from '../../store/paths.ts';
import {readText, removeFile, replaceFile} from '../../system/files.ts';

/** An ntfy server, with the login that was given for it. */
export interface NtfyAccount {
  /** Without a slash at its end. */
  server: string;
  /** The value of the Authorization header. */
  authorization?: string;
  /** When the login was saved. A refused login is tried again once this changes. */
  savedAtMs?: number;
}

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

const loginSchema = z.object({
  version: z.literal(1),
  server: z.string(),
  authorization: z.string(),
  savedAtMs: z.number(),
});

// People share their settings file, so the login has a file of its own.
const loginFile = () => configPath('ntfy-login.json');

/** Whether the server's address names this machine, which no other device can reach it by. */
export function isLoopback(server: string): boolean {
  return LOOPBACK.test(new URL(server).hostname);
}

/** Normalizes a server's address. An error never repeats the address, since it may hold a password. */
export function parseServer(address: string): string {
  const url = URL.parse(address);
  if (!url || !['https:', 'http:'].includes(url.protocol)) {
    throw new UserError("The ntfy server's address must look like https://ntfy.example.org.");
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new UserError(
      "The ntfy server's address must not contain a login or a query. `bellboard phone pair` asks for a login with --user NAME or --token.",
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

/** The account that these settings name. It has a login only when that was given for the same server. */
export function readNtfyAccount(phone: Pick<Settings['phone'], 'server' | 'allowHttp'>): NtfyAccount {
  const server = parseServer(phone.server);
  if (server.startsWith('http:') && !isLoopback(server) && !phone.allowHttp) {
    throw new UserError(
      `${server} is not encrypted, so anyone on the way could read pushes and logins. Use https, or pair with --allow-http.`,
    );
  }
  const login = parseJson(readText(loginFile()) ?? '', loginSchema);
  return login?.server === server
    ? {server, authorization: login.authorization, savedAtMs: login.savedAtMs}
    : {server};
}

/** Keeps the account's login, in place of any other, in a file that only the user can read. */
export function saveLogin(account: NtfyAccount): void {
  if (account.authorization)
    replaceFile(loginFile(), JSON.stringify({version: 1, ...account, savedAtMs: Date.now()}));
  else forgetLogin();
}

export function forgetLogin(): void {
  removeFile(loginFile());
}
