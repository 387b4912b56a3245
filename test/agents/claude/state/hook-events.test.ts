import fc from 'fast-check';
import {expect, test} from 'vitest';
import {mergeClaudeEvents} from '../../../../src/agents/claude/state/hook-events.ts';
import {toHookEvents, readPayload} from '../../../../src/agents/claude/hook/payload.ts';
import {settingsSchema} from '../../../../src/settings/model/schema.ts';
import {readRecording} from '../replay.ts';

const settings = settingsSchema.parse({alerts: {events: {failedCommand: true, riskyCommand: true}}});
const base = {session_id: 's', transcript_path: '/t', cwd: '/c'};
const merged = (reports) => JSON.stringify(reports.reduce(mergeClaudeEvents, {}));

function expectAnyOrderAlike(reports) {
  const deliveries = fc.shuffledSubarray([...reports, ...reports], {minLength: reports.length * 2});
  fc.assert(
    fc.property(deliveries, (delivered) => merged(delivered) === merged(reports)),
    {seed: 1, numRuns: 200},
  );
  expect(merged(reports)).not.toBe('{}');
}

test.each(['clear-resume', 'compact-auto', 'background-bash', 'misc-events', 'elicitation', 'tool-failure'])(
  'any order or repetition of the hooks of %s gives the same file',
  (name) => {
    const hooks = readRecording(name).filter(({hook}) => hook);
    // Coarse times make ties.
    expectAnyOrderAlike(
      hooks.map(({t_ms, hook}) => toHookEvents(readPayload(hook), Math.round(t_ms / 500), settings)),
    );
  },
);

test('a task keeps the time of the first Stop that listed it, in any order', () => {
  const stop = (atMs, ids) => {
    const tasks = ids.map((id) => ({id, type: 'shell', command: id}));
    return toHookEvents(
      readPayload({...base, hook_event_name: 'Stop', background_tasks: tasks}),
      atMs,
      settings,
    );
  };
  const reports = [
    stop(1, ['server']),
    stop(2, ['server', 'build']),
    stop(3, ['server', 'build']),
    stop(4, ['server', 'tests']),
  ];
  expectAnyOrderAlike(reports);
  expect(JSON.parse(merged(reports)).stop.tasks).toMatchObject([
    {id: 'server', firstAtMs: 1},
    {id: 'tests', firstAtMs: 4},
  ]);
});

test('a field of another shape costs only that field', () => {
  const events = fc.constantFrom(
    'Stop',
    'StopFailure',
    'Notification',
    'PreToolUse',
    'UserPromptSubmit',
    'Later',
  );
  const names = fc.constantFrom(
    'model',
    'prompt',
    'last_assistant_message',
    'notification_type',
    'tool_input',
    'background_tasks',
    'session_crons',
  );
  fc.assert(
    fc.property(events, fc.dictionary(names, fc.jsonValue()), (event, fields) => {
      const facts = toHookEvents(readPayload({...fields, ...base, hook_event_name: event}), 1, settings);
      expect('stop' in facts).toBe(event === 'Stop');
    }),
    {seed: 2, numRuns: 500},
  );
});

test.each([
  {hook_event_name: 'StopFailure', error: 'server_error'},
  {hook_event_name: 'PreCompact', trigger: 'auto'},
  {hook_event_name: 'PostCompact', trigger: 'auto'},
  {hook_event_name: 'SessionStart', source: 'compact'},
])("a subagent's $hook_event_name says nothing about its session", (fields) => {
  expect(
    toHookEvents(readPayload({...base, ...fields, agent_id: 'a1', agent_type: 'Explore'}), 1, settings),
  ).toEqual({});
});
