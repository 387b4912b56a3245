import path from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {DAY_MS, MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {replaceFile} from '../../system/files.ts';
import {type FakeSession, createFakeSession, type FakeSessionOptions} from './fake-session.ts';
import {FORCE_PUSH, INSTALLER, NEW_FILE, PLAN, PUSH_OFFERS, QUESTIONS, REFUND_EDIT} from './fixtures.ts';
import type {DemoSandbox} from './sandbox.ts';

const seconds = (count: number) => sleep(count * SECOND_MS);
const minutes = (count: number) => count * MINUTE_MS;

/** Each session sets its first state before its first `await`, so the first frame is complete. */
const SESSIONS: (FakeSessionOptions & {play: (session: FakeSession) => Promise<void>})[] = [
  {
    project: 'billing-api',
    branch: 'fix-refunds',
    title: 'Fix partial refunds',
    contextTokens: 172_000,
    async play(session) {
      const pushed = await session.ask('Bash', FORCE_PUSH, {permission_suggestions: PUSH_OFFERS});
      session.work('Bash', {command: pushed ? FORCE_PUSH.command : 'git status'});
      await seconds(4);
      const file_path = path.join(session.cwd, 'src/refund.ts');
      replaceFile(file_path, `import {gateway} from './gateway.ts';\n\n${REFUND_EDIT.old_string}\n`);
      const edited = await session.ask('Edit', {file_path, ...REFUND_EDIT});
      await seconds(2);
      session.end(
        edited ? 'Partial refunds can no longer exceed the charge.' : 'I left refund.ts as it was.',
      );
    },
  },
  {
    project: 'docs',
    branch: 'main',
    title: 'Publish the handbook',
    contextTokens: 48_000,
    async play(session) {
      session.work('Read', {file_path: 'site.config.ts'}, minutes(3));
      await seconds(2);
      const answered = await session.ask('AskUserQuestion', {questions: QUESTIONS});
      await seconds(3);
      session.end(
        answered ? 'The handbook builds, with the licence in its footer.' : 'I will leave the licence open.',
      );
    },
  },
  {
    project: 'ingest',
    branch: 'backfill',
    title: 'Backfill March events',
    contextTokens: 324_000,
    async play(session) {
      session.end('Rate limit reached. Try again shortly.', 'limit', minutes(4));
      await seconds(40);
      session.work('Bash', {command: 'python backfill.py --month 3'});
      await session.hook('PreCompact', {trigger: 'auto'});
      await seconds(8);
      await session.hook('PostCompact', {trigger: 'auto'});
      await seconds(12);
      session.end('March is backfilled. That was the demo: q quits.');
    },
  },
  {
    project: 'web',
    branch: 'checkout-v2',
    title: 'Validate the checkout form',
    contextTokens: 148_000,
    async play(session) {
      session.end('Checkout now validates before it saves.', 'done', minutes(1));
      await seconds(48);
      // Our hook exits at once for a subagent, so the board can only jump to this request.
      const subagent = {agent_id: 'a1', agent_type: 'test-runner'};
      await session.ask('Bash', {command: 'rm -rf node_modules'}, subagent);
    },
  },
  {
    project: 'mobile',
    branch: 'token-refresh',
    title: 'Stop the surprise sign-outs',
    contextTokens: 220_000,
    async play(session) {
      session.work('Grep', {pattern: 'refreshToken'}, minutes(18));
      await seconds(16);
      const approved = await session.ask('ExitPlanMode', {plan: PLAN});
      session.work(approved ? 'Edit' : 'Read', {file_path: 'src/auth/session.ts'});
    },
  },
  {
    project: 'infra',
    branch: 'main',
    title: 'Move staging to eu-west-1',
    contextTokens: 80_000,
    async play(session) {
      session.work('Bash', {command: 'terraform plan', run_in_background: true}, minutes(7));
      session.end('I will go on once terraform plan ends.', 'background', minutes(6));
      await seconds(28);
      const file = {file_path: path.join(session.cwd, 'staging.tfvars'), content: NEW_FILE};
      await Promise.all([session.ask('Bash', INSTALLER), session.ask('Write', file)]);
      await seconds(3);
      session.end('Staging is ready to move.');
    },
  },
];

/** Starts the demo's script, which lasts about a minute. */
export function play(sandbox: DemoSandbox): void {
  for (const script of SESSIONS) void script.play(createFakeSession(sandbox, script));
  const limit = (percent: number, leftMs: number) => ({
    used_percentage: percent,
    resets_at: Math.round((Date.now() + leftMs) / SECOND_MS),
  });
  const limits = {five_hour: limit(58, minutes(140)), seven_day: limit(31, 4 * DAY_MS)};
  void sandbox.runEntry(['bellboard.cjs', 'statusline'], {session_id: 'demo', rate_limits: limits});
  void sandbox.runEntry(['bellboard.cjs', 'usage', '--scan'], {});
}
