import {createInterface} from 'node:readline';
import type {Invocation} from '../../../../core/command.ts';
import {UserError} from '../../../../core/errors.ts';
import type {Settings} from '../../../../core/settings.ts';
import {paletteOf} from '../../../../core/terminal-text/theme.ts';
import {readSettings} from '../../../../settings/read.ts';
import {writeSetting} from '../../../../settings/write.ts';
import {confirm, isInteractive} from '../../../../system/prompts.ts';
import {type NtfyAccount, parseServer, readNtfyAccount, saveLogin} from '../../account.ts';
import {NtfyError} from '../../errors.ts';
import {checkReadable, publish, randomTopic} from '../../ntfy.ts';
import {pairingSteps} from '../../pairing-steps.ts';
import {clearAllPushes} from '../../pushes.ts';
import {sendTestPush} from './test.ts';

const PUBLIC_SERVER = 'https://ntfy.sh';

type Flags = Invocation['flags'];

/** Tries the server, and only then saves the pairing and shows the steps for the phone. */
export async function pair(flags: Flags): Promise<void> {
  const {settings, problems} = readSettings();
  // A server that cannot be read from the settings must not be taken for the public one.
  if (problems[0]) throw new UserError(`${problems[0]} Nothing was paired.`);
  const phone = wantedSettings(settings.phone, flags);
  const saved = readNtfyAccount(phone);
  if (phone.approvals) await acceptApprovals(settings, saved, flags);
  const account = {...saved, authorization: (await askLogin(flags)) ?? saved.authorization};

  if (phone.approvals) await checkReplies(account);
  await sendTestPush(account, phone.topic);
  // The pushes on an earlier topic are cleared first, because saving may replace the login that they need.
  const warning = await clearAllPushes(phone.topic);
  if (warning) console.error(warning);
  save(settings.phone, phone, account);
  const {isTTY, columns} = process.stdout;
  const hasColour = ['basic', 'rich'].includes(paletteOf(isTTY, process.env));
  console.log(pairingSteps({...settings, phone}, account, {columns: isTTY ? columns : 0, hasColour}));
}

/** Approvals are chosen anew with each pairing, so that they never move to another server unasked. */
function wantedSettings(known: Settings['phone'], flags: Flags): Settings['phone'] {
  const server = parseServer(typeof flags.server === 'string' ? flags.server : known.server || PUBLIC_SERVER);
  const isSameServer = !known.server || URL.parse(known.server)?.origin === new URL(server).origin;
  const approvals = flags.approvals === true;
  let {detail} = known;
  if (approvals && detail === 'terse') detail = 'requests';
  if (!approvals && known.approvals && detail === 'requests') detail = 'terse';
  return {
    ...known,
    enabled: true,
    server,
    // Whoever knows the topic can read it, so a mistyped server must not learn the one in use.
    topic: (isSameServer && !flags.rotate && known.topic) || randomTopic('push'),
    allowHttp: flags['allow-http'] === true || (known.allowHttp && server === known.server),
    approvals,
    detail,
  };
}

async function acceptApprovals({privacy, approvals}: Settings, {server}: NtfyAccount, {yes}: Flags) {
  if (privacy === 'strict' || !approvals.enabled) {
    const key = privacy === 'strict' ? 'privacy' : 'approvals.enabled';
    throw new UserError(
      `The setting ${key} does not allow approvals. Run \`bellboard config unset ${key}\` first.`,
    );
  }
  console.log(`With approvals on, commands, file changes and questions go through
${new URL(server).host}, which can read them, and may pass through Google or Apple.
Whoever can read the topic can approve: the server's operator, anyone who learns
its name on an open server, an agent that reads your settings, and anyone who has
your phone, even locked.
`);
  if (yes) return;
  if (!isInteractive()) throw new UserError('There is no terminal to ask in. Add --yes to accept this.');
  if (!(await confirm('Turn approvals on?', false))) throw new UserError('Nothing was changed.');
}

/** A button carries no login, so anyone must be able to post a reply, and the account must be able to read it. */
async function checkReplies(account: NtfyAccount): Promise<void> {
  const topic = randomTopic('reply');
  try {
    await checkReadable(account, topic);
    await publish({server: account.server}, {topic, message: 'test'});
  } catch (error) {
    if (!(error instanceof NtfyError && error.status === 403 && account.authorization)) throw error;
    throw new UserError(
      "Buttons would not work. On the server, run: ntfy access USER 'bb-reply-*' read-write && ntfy access everyone 'bb-reply-*' write-only",
    );
  }
}

/** A sidecar may read between two writes, so pushes are off until the rest is in place. */
function save(known: Settings['phone'], wanted: Settings['phone'], account: NtfyAccount): void {
  const keys = ['server', 'allowHttp', 'topic', 'detail', 'approvals'] as const;
  const changed = keys.filter((key) => wanted[key] !== known[key]);
  if (changed.includes('server')) writeSetting(['phone', 'enabled'], undefined);
  saveLogin(account);
  for (const key of changed) writeSetting(['phone', key], wanted[key] || undefined);
  writeSetting(['phone', 'enabled'], true);
}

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
async function askLogin({user, token}: Flags): Promise<string | undefined> {
  if (user === undefined && !token) return undefined;
  if (user !== undefined && token) throw new UserError('Give either --user or --token, not both.');
  if (String(user).includes(':'))
    throw new UserError('--user takes only the name. The password is asked for.');
  const secret = await readSecret(token ? 'Access token: ' : `Password for ${user}: `);
  if (!token && secret) return `Basic ${Buffer.from(`${user}:${secret}`).toString('base64')}`;
  if (/^[!-~]+$/.test(secret.trim())) return `Bearer ${secret.trim()}`;
  throw new UserError(`No ${token ? 'token' : 'password'} was given. Type it when asked, or pipe it in.`);
}
