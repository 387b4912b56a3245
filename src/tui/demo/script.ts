import path from 'node:path';
import {DAY_MS, MINUTE_MS, SECOND_MS} from '../../core/time.ts';
import {replaceFile} from '../../system/files.ts';
import {type FakeSession, createFakeSession, type FakeSessionOptions} from './fake-session.ts';
import {
  CHECKOUT_REPORT,
  FORCE_PUSH,
  INSTALLER,
  NEW_FILE,
  PLAN,
  PUSH_OFFERS,
  QUESTIONS,
  REFUND_EDIT,
} from './fixtures.ts';
import {deliverReplies} from './replies.ts';
import type {DemoSandbox} from './sandbox.ts';

const minutes = (count: number) => count * MINUTE_MS;

/** Each session sets its first state before its first `await`, so the first frame is complete. */
const SESSIONS: (FakeSessionOptions & {play: (session: FakeSession) => Promise<void>})[] = [
  {
    project: 'billing-api',
    branch: 'fix-refunds',
    title: 'Fix partial refunds',
    contextTokens: 172_000,
    permissionMode: 'default',
    async play(session) {
      session.prompt(
        'A second partial refund can exceed the charge. Rebase the branch, then fix it.',
        minutes(2),
      );
      session.work('Bash', {command: 'git rebase origin/main'}, minutes(1));
      session.say('The rebase had no conflicts. It rewrote three commits, so the push has to be forced.');
      const pushed = await session.ask('Bash', FORCE_PUSH, {permission_suggestions: PUSH_OFFERS});
      session.work('Bash', {command: pushed ? FORCE_PUSH.command : 'git status'});
      await session.pause(4);
      const file_path = path.join(session.cwd, 'src/refund.ts');
      replaceFile(file_path, `import {gateway} from './gateway.ts';\n\n${REFUND_EDIT.old_string}\n`);
      const edited = await session.ask('Edit', {file_path, ...REFUND_EDIT});
      await session.pause(2);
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
    permissionMode: 'default',
    async play(session) {
      session.prompt('Publish the handbook as a static site.', minutes(3));
      session.work('Read', {file_path: 'site.config.ts'}, minutes(3));
      await session.pause(2);
      session.say('The site builds. I need two decisions before I publish it.');
      const answered = await session.ask('AskUserQuestion', {questions: QUESTIONS});
      await session.pause(3);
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
    permissionMode: 'acceptEdits',
    async play(session) {
      session.prompt('Backfill the events of March from the archive.', minutes(9));
      session.edit('backfill.py', 48, 6, minutes(5));
      session.end('Rate limit reached. Try again shortly.', 'limit', minutes(4));
      await session.pause(40);
      session.prompt('Try again.');
      session.work('Bash', {command: 'python backfill.py --month 3'});
      await session.hook('PreCompact', {trigger: 'auto'});
      await session.pause(8);
      await session.hook('PostCompact', {trigger: 'auto'});
      await session.pause(12);
      session.end('March is backfilled. That was the demo: q quits.');
    },
  },
  {
    project: 'web',
    branch: 'checkout-v2',
    title: 'Investigate slow checkout',
    contextTokens: 148_000,
    permissionMode: 'acceptEdits',
    async play(session) {
      session.prompt('Why is checkout slow?', minutes(5));
      for (const file of ['cart.ts', 'prices.ts', 'checkout.ts'])
        session.work('Read', {file_path: path.join(session.cwd, 'src', file)}, minutes(4));
      session.edit('src/cart.ts', 12, 3, minutes(3));
      session.work('Bash', {command: 'npm test'}, minutes(2));
      session.end(CHECKOUT_REPORT, 'done', minutes(1));
      await session.pause(48);
      session.prompt('Run the tests on a clean install.');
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
    permissionMode: 'plan',
    async play(session) {
      session.prompt('People are signed out about once a day. Find out why, and plan a fix.', minutes(18));
      session.work('Grep', {pattern: 'refreshToken'}, minutes(18));
      await session.pause(16);
      session.say('Two requests can refresh the token at once, and the slower one signs the user out.');
      const approved = await session.ask('ExitPlanMode', {plan: PLAN});
      session.work(approved ? 'Edit' : 'Read', {file_path: 'src/auth/session.ts'});
      await session.pause(10);
      session.end(
        approved ? 'Requests now wait for one shared refresh.' : 'What should the plan do differently?',
      );
    },
  },
  {
    project: 'infra',
    branch: 'main',
    title: 'Move staging to eu-west-1',
    contextTokens: 80_000,
    permissionMode: 'default',
    async play(session) {
      session.prompt('Move staging to eu-west-1.', minutes(8));
      session.work('Bash', {command: 'terraform plan', run_in_background: true}, minutes(7));
      session.end('I will go on once terraform plan ends.', 'background', minutes(6));
      await session.pause(28);
      const file = {file_path: path.join(session.cwd, 'staging.tfvars'), content: NEW_FILE};
      await Promise.all([session.ask('Bash', INSTALLER), session.ask('Write', file)]);
      await session.pause(3);
      session.end('Staging is ready to move.');
    },
  },
];

/** Starts the demo's script, which lasts about a minute. */
export function play(sandbox: DemoSandbox): void {
  const sessions = SESSIONS.map((script) => {
    const session = createFakeSession(sandbox, script);
    void script.play(session);
    return session;
  });
  deliverReplies(sessions);
  const limit = (percent: number, leftMs: number) => ({
    used_percentage: percent,
    resets_at: Math.round((Date.now() + leftMs) / SECOND_MS),
  });
  const limits = {five_hour: limit(58, minutes(140)), seven_day: limit(31, 4 * DAY_MS)};
  void sandbox.runEntry(['bellboard.cjs', 'statusline'], {session_id: 'demo', rate_limits: limits});
  void sandbox.runEntry(['bellboard.cjs', 'usage', '--scan'], {});
}
