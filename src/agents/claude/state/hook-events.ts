import * as z from 'zod/mini';
import {
  defineHookEvents,
  hookEventSchema,
  pickLaterEvent,
  mergeHookEvents,
} from '../../shared/event-records.ts';
import {type ProcessRef, processRefSchema} from '../../../system/process/index.ts';
import type {StatusFile} from './status-file.ts';

/** What hooks have reported about one Claude Code process: the latest of each kind. */
const hookEventsSchema = z.lazy(() => {
  const text = z.string();

  /** Hooks of one quick turn can start in the wrong order, so they also say which turn they belong to. */
  const turn = {conversationId: text, promptId: z.optional(text)};

  /** A background task or a timer. `firstAtMs` is the first Stop that listed it. */
  const task = z.object({id: text, kind: z.enum(['shell', 'agent', 'timer']), text, firstAtMs: z.number()});

  return z.object({
    origin: hookEventSchema({
      process: processRefSchema,
      /** The config folder. The stored name of this field stays. */
      home: text,
      cwd: text,
      entrypoint: text,
      terminal: z.record(text, text),
    }),
    conversation: hookEventSchema({id: text, transcript: text}),
    model: hookEventSchema({text}),
    title: hookEventSchema({text}),
    permissionMode: hookEventSchema({mode: text}),
    /** A conversation began: at launch, or by /clear or /resume. */
    start: hookEventSchema({}),
    /** Any prompt, those that finished tasks send included. */
    prompt: hookEventSchema(turn),
    userPrompt: hookEventSchema({}),
    stop: hookEventSchema({...turn, text, tasks: z.array(task)}),
    failure: hookEventSchema({...turn, text, limited: z.boolean()}),
    /** A call beside the turn failed: a compaction, a prompt suggestion or `/btw`. The hook cannot tell which. */
    sideFailure: hookEventSchema({...turn, text, limited: z.boolean()}),
    compactStart: hookEventSchema({manual: z.boolean()}),
    compactEnd: hookEventSchema({}),
    /** Notice of a dialog. It comes six seconds late, so it serves only where the status file is missing. */
    dialog: hookEventSchema({state: z.enum(['approval', 'question', 'closed'])}),
    /** The latest request. It outlives the request's own file, and so tells what a closed session waited for. */
    asked: hookEventSchema({isQuestion: z.boolean()}),
    commandFailed: hookEventSchema({text}),
    riskyCommand: hookEventSchema({text}),
    /** The session ended. This stays stored, so that hooks that finish later do not bring the row back. */
    end: hookEventSchema({conversationId: z.optional(text), isAbrupt: z.optional(z.boolean())}),
    /** The launch flags that `resume` repeats. A teammate belongs to its leader, and is not resumed by itself. */
    launch: hookEventSchema({flags: z.array(text), isTeammate: z.boolean()}),
  });
});

export type HookEvents = z.infer<typeof hookEventsSchema>;
export type Task = NonNullable<HookEvents['stop']>['tasks'][number];

/** Merges reports in any order. A task that two Stops list keeps the time of the earlier one. */
export function mergeClaudeEvents(stored: HookEvents, reported: HookEvents): HookEvents {
  const merged = mergeHookEvents(stored, reported);
  if (!stored.stop || !reported.stop) return merged;
  const listed = [...stored.stop.tasks, ...reported.stop.tasks];
  const firstAtMs = (id: string) =>
    Math.min(...listed.filter((each) => each.id === id).map((each) => each.firstAtMs));
  const stop = pickLaterEvent(stored.stop, reported.stop);
  const tasks = stop.tasks.map((each) => ({...each, firstAtMs: firstAtMs(each.id)}));
  return {...merged, stop: {...stop, tasks}};
}

/** Counts a `sideFailure` as the session's error if it ended a `/compact`, of which the transcript has no error line. */
export function withCompactionFailure(events: HookEvents): HookEvents {
  const {sideFailure, compactStart, compactEnd, prompt, stop, failure} = events;
  if (!sideFailure || !compactStart?.manual || sideFailure.atMs < compactStart.atMs) return events;
  const hasMovedOn = [compactEnd, prompt, stop, failure].some(
    (event) => event && event.atMs > compactStart.atMs,
  );
  return hasMovedOn ? events : {...events, failure: sideFailure};
}

export const sessionFiles = defineHookEvents('claude', hookEventsSchema, mergeClaudeEvents);

/** A row is a process, so that it keeps its number and its mute across /clear. */
export function toSessionId({pid, start, domain}: ProcessRef): string {
  // Without a domain, a hook and the status file have no start time in common.
  return domain === null ? `claude-${pid}` : `claude-${pid}-${start}-${domain}`.replace(/[^\w-]/g, '');
}

/**
 * Whether a run is a script's. Only positive evidence counts.
 * Remote Control shares the entry point of scripts, but has a person behind it.
 */
export function isUnattended(entrypoint: string | undefined, file: StatusFile | undefined): boolean {
  return (entrypoint?.startsWith('sdk-') ?? false) && !file?.bridgeSessionId;
}
