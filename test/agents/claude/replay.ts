import fs from 'node:fs';
import path from 'node:path';
import {onTestFinished, vi} from 'vitest';
import {hook} from '../../../src/agents/claude/hook/hook.ts';
import {source} from '../../../src/agents/claude/state/source.ts';
import {installer} from '../../../src/agents/claude/setup/installer.ts';
import {settingsSchema} from '../../../src/settings/model/schema.ts';
import {directReader} from '../../../src/store/reader.ts';
import {processRef} from '../../../src/system/process/index.ts';

export const RECORDINGS = path.join(import.meta.dirname, '../../fixtures/claude');

// With approvals off the hook files each request and returns, so a replay need not wait.
const settings = settingsSchema.parse({approvals: {enabled: false}});
const registered = new Set(installer.hooks(settings).map(({event}) => event));

/** Above every system's highest pid, so that no real process is ever taken for a recorded one. */
const PID_OFFSET = 5_000_000;

/** How long a state must last to count as shown. */
const GLANCE_MS = 150;

export function readRecording(name): any[] {
  const lines = fs
    .readFileSync(path.join(RECORDINGS, `${name}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line));
}

/**
 * Plays a recording through the real hook and source, on the recording's clock, looking every 50 ms while anything
 * happens. Gives every look as {atMs, sessions, unattended}.
 */
export async function replay(sandbox, name, {statusFile = true} = {}) {
  const events = readRecording(name);
  const statuses = events.filter(({status}) => status);
  const startMs = Math.max(...statuses.map(({t_ms, status}) => (status.statusUpdatedAt ?? 0) - t_ms));
  const fileOf = (pid) => path.join(sandbox.home, '.claude/sessions', `${pid + PID_OFFSET}.json`);
  const dead = new Set();
  const lastRead = new Map();
  const reader = {
    ...directReader,
    read(file, load) {
      lastRead.set(
        file,
        directReader.read(file, () => load(file, lastRead.get(file))),
      );
      return lastRead.get(file);
    },
    isSuspended: () => false,
    liveness: ({pid}): any => (dead.has(pid - PID_OFFSET) ? 'dead' : 'alive'),
  };

  async function deliver({t_ms, hook: payload, status, statusRemoved, user}) {
    if (payload && registered.has(payload.hook_event_name)) {
      const own = statuses.filter((each) => each.status.sessionId === payload.session_id);
      const {pid, entrypoint} = own.toSorted((a, b) => Math.abs(a.t_ms - t_ms) - Math.abs(b.t_ms - t_ms))[0]
        ?.status ?? {pid: 0};
      const env = {CLAUDE_PID: String(pid + PID_OFFSET), CLAUDE_CODE_ENTRYPOINT: entrypoint};
      await hook({payload, atMs: startMs + t_ms, env, settings});
    }
    if (status && statusFile) {
      const {pid, domain} = processRef(status.pid + PID_OFFSET);
      sandbox.write(fileOf(status.pid), {
        ...status,
        pid,
        procStart: undefined,
        pidDomain: domain ? `linux::${domain}` : undefined,
      });
    }
    if (statusRemoved) fs.rmSync(fileOf(statusRemoved), {force: true});
    if (user?.includes('kill -9')) dead.add(statuses[0].status.pid);
  }

  onTestFinished(() => void vi.useRealTimers());
  const looks = [];
  for (const [index, event] of events.entries()) {
    vi.setSystemTime(startMs + event.t_ms);
    await deliver(event);
    const untilMs = Math.min(events[index + 1]?.t_ms ?? Infinity, event.t_ms + 1200);
    for (let atMs = event.t_ms; atMs < untilMs; atMs += 50) {
      vi.setSystemTime(startMs + atMs);
      const {sessions, unattended, cleanups} = source({
        reader,
        nowMs: startMs + atMs,
        settings,
        statesOnly: false,
      });
      for (const cleanup of cleanups) cleanup();
      looks.push({atMs, sessions, unattended});
    }
  }
  return looks;
}

/** The states that a person would have seen, in order, such as "idle working done". Rows side by side read "a+b". */
export function statesSeen(looks): string {
  const shown = looks.map(({atMs, sessions}) => ({
    atMs,
    text:
      sessions
        .map(({state}) => state)
        .sort()
        .join('+') || 'none',
  }));
  const changes = shown.filter(({text}, index) => text !== shown[index - 1]?.text);
  const lasting = changes
    .filter(({atMs}, index) => (changes[index + 1]?.atMs ?? Infinity) - atMs >= GLANCE_MS)
    .map(({text}) => text);
  return lasting
    .filter((text, index) => text !== lasting[index - 1])
    .join(' ')
    .replace(/^(?:none |unknown )+/, '');
}
