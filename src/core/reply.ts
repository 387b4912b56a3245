/** What the user sends to a session: the next prompt, or a stop, which interrupts the turn. */
export type ReplyContent =
  /** With `episode`, the text is meant for that episode only, as a tap on a push about one finished turn is. */
  {kind: 'text'; text: string; episode?: string} | {kind: 'stop'};

export const REPLY_STATUSES = ['sending', 'queued', 'delivered', 'refused'] as const;

/** What became of a reply or a stop. It holds no text. */
export interface Reply {
  id: string;
  kind: ReplyContent['kind'];
  /** `queued`: the agent has it, and starts on it after its current turn or dialog. */
  status: (typeof REPLY_STATUSES)[number];
  /** With `refused`: a sentence for the user. */
  reason: string | null;
  /** With `refused`, unless it only timed out. */
  refusedAtMs?: number;
}

/** The most characters that a reply can have. */
export const MAX_REPLY_LENGTH = 100_000;

/** The slash command that a reply starts with, such as "/clear". A path, such as /src/main.ts, is no command. */
export function findSlashCommand(text: string): string | undefined {
  return /^\/[a-z][\w:-]*(?=\s|$)/i.exec(text.trim())?.[0];
}
