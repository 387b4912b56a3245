import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {installer} from '../../../../src/agents/codex/setup/installer.ts';
import {settingsSchema} from '../../../../src/settings/model/schema.ts';
import {sendAnswer} from '../../../../src/approvals/answers.ts';
import {waitFor} from '../../../support/wait.ts';
import {startFakeDaemon} from '../fake-daemon.ts';
import {enterStage, readFixture, withoutRepeats} from '../stage.ts';

const REGISTERED = installer.hooks(settingsSchema.parse({}));
const isRegistered = ({hook_event_name: name, tool_name: tool}) =>
  REGISTERED.some(({event, matcher}) => event === name && (!matcher || matcher.split('|').includes(tool)));

const isRequest = ({received}) => received?.method && received.id !== undefined;

/** Plays the lines on a clock of their own, and gives the states that the rows were in between them. */
async function play(stage, lines, perform) {
  const startMs = Date.now() + 1000;
  const states: string[] = [];
  vi.useFakeTimers({toFake: ['Date']});
  onTestFinished(() => void vi.useRealTimers());
  for (const [index, line] of lines.entries()) {
    vi.setSystemTime(startMs + line.t_ms + index);
    if (line.hook && isRegistered(line.hook)) stage.deliver(line.hook, {env: {TMUX_PANE: line.tmuxPane}});
    await perform(line, lines.slice(index + 1));
    const {sessions, unattended} = stage.readSource({
      nowMs: startMs + (lines[index + 1]?.t_ms ?? 1e6) + index,
    });
    states.push(
      [...sessions.map(({state}) => state), ...(unattended ? ['unattended'] : [])].join('+') || 'none',
    );
  }
  return withoutRepeats(states).join(' ');
}

describe('by hooks alone, with no rollout', () => {
  test.each(
    Object.entries({
      'plain-turn': 'idle working done',
      'shell-approved': 'working approval done',
      'shell-rejected': 'working approval idle',
      'shell-esc': 'working approval idle',
      'two-approvals-parallel': 'working approval done',
      'apply-patch': 'working approval done',
      'esc-streaming': 'working idle',
      'question-plan-mode': 'working question done',
      'question-esc': 'working question idle',
      'question-async': 'working question',
      compaction: 'compacting idle working done',
      'compaction-auto': 'idle working compacting working done',
      'subagent-approval': 'working done approval',
      resume: 'idle working done',
      'no-daemon-new-quit': 'idle working done working done working done none',
      exec: 'unattended none',
      'exec-error': 'unattended none',
      'exec-escalation': 'unattended none',
    }),
  )('%s: %s', async (name, states) => {
    const stage = enterStage(name.startsWith('exec') ? 'exec' : 'terminal');
    const lines = readFixture(`recordings/${name}`).filter(({hook}) => hook);
    expect(await play(stage, lines, () => {})).toBe(states);
  });
});

describe('through the connection to the daemon', () => {
  test.each(
    Object.entries({
      'plain-turn': 'idle working done',
      'second-terminal': 'idle working done',
      'shell-approved': 'idle working approval working done',
      'shell-approved-long-command': 'idle working approval working done',
      'shell-rejected': 'idle working approval working idle',
      'shell-esc': 'idle working approval working idle',
      'two-approvals': 'idle working approval working approval working done',
      'two-approvals-parallel': 'idle working approval working done',
      'apply-patch': 'idle working approval working done',
      'auto-review': 'idle working done',
      'hook-allow': 'idle working done',
      'esc-streaming': 'idle working idle',
      'api-error-500': 'idle working error',
      'api-error-limit': 'idle working error',
      'network-down': 'idle working idle',
      'question-plan-mode': 'idle working question working done',
      'question-esc': 'idle working question working idle',
      'question-default-mode': 'idle working done',
      'question-async': 'idle working question',
      'question-async-mid-turn': 'idle working question idle',
      compaction: 'idle working compacting idle working done',
      'subagent-approval': 'idle working background approval background done',
      'subagent-approval-fresh-observer': 'idle working background approval background done',
      quit: 'idle working done none',
      resume: 'idle working done',
      'resume-still-loaded': 'idle working done working done',
      'daemon-approve': 'idle working approval working done',
      'daemon-decline': 'idle working approval working done',
      'daemon-patch': 'idle working approval working done',
      'daemon-patch-late-join': 'idle working approval working done',
      'daemon-question': 'idle working question working done',
      'daemon-parallel-out-of-order': 'idle working approval working done',
      'daemon-stale-answer': 'idle working approval working approval working done',
    }),
  )('%s: %s', async (name, states) => {
    const stage = enterStage('daemon');
    const daemon = await startFakeDaemon(stage.sandbox);
    const lines = readFixture(`recordings/${name}`);
    const hooks = lines.flatMap(({hook}) => hook ?? []);
    const [{session_id: threadId}] = hooks;
    daemon.addThread(threadId);
    stage.deliver({...hooks[0], hook_event_name: 'SessionStart'});
    await stage.connect(threadId);
    for (const {agent_id: id} of hooks) if (id) daemon.addThread(id, {sessionId: threadId});
    const asked = new Map();
    const expected: any[] = [];

    const played = await play(stage, lines, async ({received, sent}, rest) => {
      if (received?.method === 'thread/started')
        daemon.addThread(received.params.thread.id, received.params.thread);
      if (received?.method && received.id === undefined) daemon.notify(received.method, received.params);
      // The recording's client subscribed late, so the requests of this wait come further down.
      if (received?.params?.status?.activeFlags?.length > 0) {
        const end = rest.findIndex((line) => line.received?.method === 'serverRequest/resolved');
        const requests = rest.slice(0, end).filter(isRequest);
        for (const line of requests) daemon.ask(line.received);
        await daemon.settle();
        for (const [index, line] of requests.entries())
          asked.set(line.received.id, stage.row().requests[index]);
      }
      if (sent?.result) {
        const request = asked.get(sent.id);
        const isOpen = stage.row().requests.some(({id}) => id === request.id);
        sendAnswer('proj', request, answerFor(sent.result), 'test');
        if (isOpen) expected.push(sent);
        await waitFor(() => daemon.replies().length === expected.length);
      }
      await daemon.settle();
    });

    expect(played).toBe(states);
    expect(daemon.replies()).toEqual(expected);
    expect([...daemon.subscribed]).toEqual([]);
    expect(stage.row()?.location ?? null).toBeNull();
  });
});

function answerFor({decision, answers}): any {
  if (answers) return {decision: 'reply', replies: Object.values<any>(answers).map((reply) => reply.answers)};
  return {decision: decision === 'accept' ? 'allow' : 'deny'};
}

describe('by the rollout alone', () => {
  test.each(
    Object.entries({
      command: 'idle working done',
      patch: 'idle working done',
      'denied-with-message': 'idle working done',
      esc: 'idle working idle',
      'usage-limit': 'idle working error',
      compaction: 'idle working idle',
      'question-plan-mode': 'idle working question working done',
      'plan-implemented': 'idle working approval working done',
      review: 'idle working done',
      'question-later': 'idle working question',
      'question-later-answered': 'idle working question working done',
    }),
  )('%s: %s', (name, states) => {
    const stage = enterStage();
    stage.hook('SessionStart');
    const seen = readFixture(`rollouts/${name}`).map((line) => {
      stage.append(line);
      const {state} = stage.row();
      expect(stage.row({statesOnly: true}).state).toBe(state);
      return state;
    });
    expect(withoutRepeats(seen).join(' ')).toBe(states);
  });
});
