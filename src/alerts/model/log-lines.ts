// Turns the log's entries into lines for a person. `bellboard log --json` prints the entries as they are stored.
import type {LogEntry} from '../../core/log-entry.ts';
import {plural} from '../../core/text.ts';
import {SECOND_MS} from '../../core/time.ts';

export interface ReadableLine {
  atMs: number;
  label: 'sent' | 'not sent' | 'cleared' | 'answered' | 'error';
  session: string | null;
  text: string;
}

/** A line about an alert, before its parts are joined into a sentence. */
interface ParsedLine extends ReadableLine {
  alert?: {channels: string[]; why: string};
}

/** Each channel logs its own delivery. Deliveries of the same alert within this time share a line. */
const SAME_ALERT_MS = 10 * SECOND_MS;

// An alert's entry is `SUBJECT: OUTCOME, as REASON`. The outcome is a list of `CHANNEL (METHOD)`, or says why there is none.
const DELIVERED = /^(.+?): (\w+ \(.*\)), as (.+)$/;
const UNDELIVERED = /^(.+): (silent|withdrawn|silent from now on), as (.+)$/;
const CHANNEL = /(\w+) \((.*?)\)(?:, (?=\w+ \()|$)/g;
const ANSWER = /^(?:(allow|always|deny|reply) for (.+)|(reply|stop)), from (\w+)$/;

const CHANNEL_WORDS: Record<string, string> = {
  ntfy: 'phone',
  imessage: 'iMessage',
  command: 'your alert command',
};

const ANSWER_WORDS: Record<string, string> = {
  allow: 'you allowed',
  always: 'you always allowed',
  deny: 'you denied',
  reply: 'you sent a reply',
  stop: 'you sent a stop',
};

function describeChannel(name: string, method: string, showsMethod: boolean): string {
  const word = CHANNEL_WORDS[name] ?? name;
  if (showsMethod) return `${word} (${method})`;
  // With no desktop, a banner or a sound is replaced by something in the terminal.
  return /^(?:tmux message|terminal (?:bell|notification))/.test(method) ? method : word;
}

function describeAnswer(text: string): string {
  const [, decision, tool, control, from] = ANSWER.exec(text) ?? [];
  const action = ANSWER_WORDS[decision ?? control ?? ''];
  if (!action) return text;
  const place = from === 'stream' ? 'another machine or program' : `the ${from}`;
  if (decision === 'reply') return `you answered its question from ${place}`;
  return `${action}${tool ? ` ${tool}` : ''} from ${place}`;
}

function parseEntry({atMs, kind, session, text}: LogEntry, showsMethods: boolean): ParsedLine {
  if (kind === 'fault') return {atMs, session, label: 'error', text};
  if (kind === 'answer') return {atMs, session, label: 'answered', text: describeAnswer(text)};
  const [, subject, outcome = '', why = ''] = (kind === 'alert' ? DELIVERED : UNDELIVERED).exec(text) ?? [];
  if (!subject) return {atMs, session, label: kind === 'alert' ? 'sent' : 'not sent', text};
  const channels = [...outcome.matchAll(CHANNEL)].map(([, name = '', method = '']) =>
    describeChannel(name, method, showsMethods),
  );
  const label = kind === 'alert' ? 'sent' : outcome === 'silent' ? 'not sent' : 'cleared';
  return {atMs, session, label, text: subject, alert: {channels, why}};
}

function toSentence({alert, ...line}: ParsedLine): ReadableLine {
  if (!alert) return line;
  const none = line.label === 'cleared' ? 'alert ended' : 'no alert';
  return {...line, text: `${line.text}: ${alert.channels.join(' + ') || none}, because ${alert.why}`};
}

/** One entry in full, with the program that delivered each alert. */
export function describeEntry(entry: LogEntry): ReadableLine {
  return toSentence(parseEntry(entry, true));
}

/**
 * What was sent and answered, and what failed, oldest first. Most entries are about alerts that were rightly not sent,
 * so only the latest is kept for each reason, with a count of the others.
 */
export function summarizeLog(entries: LogEntry[]): ReadableLine[] {
  const lines = new Set<ParsedLine>();
  const lastSent = new Map<string, ParsedLine>();
  const lastUnsent = new Map<string, {line: ParsedLine; count: number}>();
  for (const line of entries.map((entry) => parseEntry(entry, false))) {
    const {alert, label} = line;
    if (label === 'cleared') continue;
    if (alert && label === 'sent') {
      const key = JSON.stringify([line.session, line.text, alert.why]);
      const earlier = lastSent.get(key);
      const known = earlier && line.atMs - earlier.atMs < SAME_ALERT_MS ? earlier.alert?.channels : undefined;
      if (known && !alert.channels.some((channel) => known.includes(channel))) {
        known.push(...alert.channels);
        continue;
      }
      lastSent.set(key, line);
    } else if (alert) {
      const earlier = lastUnsent.get(alert.why);
      lastUnsent.set(alert.why, {line, count: (earlier?.count ?? 0) + 1});
      if (earlier) {
        lines.delete(earlier.line);
        alert.why += ` (also ${plural(earlier.count, 'earlier alert')})`;
      }
    }
    lines.add(line);
  }
  return [...lines].map(toSentence);
}
