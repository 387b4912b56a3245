// The plugin's side of the records in `approvals/replies.ts`. It runs inside Claude Code, where there is no Node.
import {hasExpired, NOT_TAKEN} from '../../../approvals/model/reply-status.ts';
import type {WaitingReply} from '../../../approvals/replies.ts';
import {salvageJson} from '../../../core/json-text.ts';
import type {Engine} from './api.ts';

/** The contents of `bellboard.json`, which setup writes beside the plugin. */
export interface Paths {
  /** The folder `replies` in bellboard's state folder. */
  folder: string;
  settingsFile: string;
  /** It exists for as long as bellboard is installed. */
  launcherFile: string;
}

/** Where the plugin runs. */
export interface Context extends Paths {
  /** Claude Code's pid. */
  pid: number;
  /** A process that ends when the plugin does. */
  delivererPid: number;
}

/** Writes one of bellboard's records, so that no reader sees a part of it. */
async function writeRecord($: Engine, context: Context, name: string, value: object): Promise<void> {
  const file = `${context.folder}/${name}.json`;
  const tempFile = `${file}.${context.pid}.draft`;
  await $.fs.write(tempFile, JSON.stringify({version: 1, value}));
  await $.fs.rename(tempFile, file);
}

/** `refusal` is null for a reply that was delivered. */
export function writeOutcome($: Engine, context: Context, id: string, refusal: string | null): Promise<void> {
  const status = refusal ? 'refused' : 'delivered';
  return writeRecord($, context, `receipts/${id}`, {status, reason: refusal, pid: context.delivererPid});
}

export function writeQueued($: Engine, context: Context, id: string): Promise<void> {
  return writeRecord($, context, `receipts/${id}`, {
    status: 'queued',
    reason: null,
    pid: context.delivererPid,
  });
}

/** Tells the board that this session takes replies, and when the last one started a turn. */
export function writeListener($: Engine, context: Context, repliedAtMs: number | null): Promise<void> {
  return writeRecord($, context, `listeners/${context.pid}`, {pid: context.delivererPid, repliedAtMs});
}

/** The plugin stays installed when the user switches replies off, and must deliver nothing then. */
export async function areRepliesOn($: Engine, {settingsFile}: Context): Promise<boolean> {
  const text = await $.fs.read(settingsFile).catch(() => '');
  const settings = salvageJson(text) as {privacy?: unknown; replies?: {enabled?: unknown}};
  return settings.replies?.enabled === true && settings.privacy !== 'strict';
}

/** Takes this session's replies from the inbox, the oldest first. Those that came too late are refused. */
export async function takeReplies($: Engine, context: Context): Promise<WaitingReply[]> {
  const entries = await $.fs.list(`${context.folder}/inbox`).catch(() => []);
  const taken: WaitingReply[] = [];
  // A reply's id starts with its time.
  for (const name of entries.map((entry) => entry.name).sort()) {
    const reply = name.endsWith('.json') && (await take($, context, name).catch(() => undefined));
    if (!reply) continue;
    if (hasExpired(reply.sentAtMs, Date.now())) await writeOutcome($, context, reply.id, NOT_TAKEN);
    else taken.push(reply);
  }
  return taken;
}

/** Rejects when the file is damaged, or when another process has removed it first. */
async function take($: Engine, context: Context, name: string): Promise<WaitingReply | undefined> {
  const file = `${context.folder}/inbox/${name}`;
  const {version, value} = JSON.parse(await $.fs.read(file)) as {version: number; value: WaitingReply};
  const isOurs = `${value.sessionId}-`.startsWith(`claude-${context.pid}-`);
  if (version !== 1 || !isOurs || name !== `${value.id}.json`) return undefined;
  // On Windows, two removals of one name can both succeed. So each taker first gives the file a name of its own.
  const taken = `${file}.${Math.random()}.${context.pid}.draft`;
  await $.fs.rename(file, taken);
  await $.fs.remove(taken);
  return value;
}
