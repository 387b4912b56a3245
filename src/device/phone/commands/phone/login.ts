import {createInterface} from 'node:readline';
import {UserError} from '../../../../core/errors.ts';
import type {Invocation} from '../../../../core/command.ts';

/** One line of standard input. In a terminal it is asked for, and what is typed is not shown. */
async function readSecret(question: string): Promise<string> {
  const terminal = process.stdin.isTTY;
  const lines = createInterface({input: process.stdin, terminal});
  if (terminal) process.stderr.write(question);
  const first = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (terminal) process.stderr.write('\n');
  return first.done ? '' : first.value;
}

/** The Authorization header for `--user` or `--token`. No argument holds the secret: other users can read those. */
export async function askLogin({user, token}: Invocation['flags']): Promise<string | undefined> {
  if (user === undefined && !token) return undefined;
  if (user !== undefined && token) throw new UserError('Give either --user or --token, not both.');
  if (String(user).includes(':'))
    throw new UserError('--user takes only the name. The password is asked for.');
  const secret = await readSecret(token ? 'Access token: ' : `Password for ${user}: `);
  if (!token && secret) return `Basic ${Buffer.from(`${user}:${secret}`).toString('base64')}`;
  if (/^[!-~]+$/.test(secret.trim())) return `Bearer ${secret.trim()}`;
  throw new UserError(`No ${token ? 'token' : 'password'} was given. Type it when asked, or pipe it in.`);
}
