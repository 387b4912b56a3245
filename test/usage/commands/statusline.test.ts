import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {HOUR_MS, MINUTE_MS} from '../../../src/core/time.ts';
import {readBoard} from '../../../src/sessions/board.ts';
import {scanSummaries} from '../../../src/usage/scan/records.ts';
import {fakeClaude} from '../../support/fake-claude.ts';
import {enterSandbox, useSandbox} from '../../support/scratch.ts';
import {appendLines, aReply, aStatusInput, scanAll} from '../../support/usage.ts';

const statusline = async (sandbox, input, {own = [] as string[], env = {}} = {}) =>
  (await sandbox.bellboard(['statusline', '--', ...own], {input, env})).stdout;

test('prints a line of its own, with limits only for a subscriber', async () => {
  const sandbox = useSandbox();
  const subscriber = aStatusInput({limits: [58, Date.now() + HOUR_MS]});
  expect(await statusline(sandbox, subscriber)).toMatch(
    /^Opus 5.6 · context 8% \(32.1k\) · \$0.04 · 5h 58% ↻\d\d:\d\d$/,
  );
  expect(await statusline(sandbox, aStatusInput({session: 'api'}))).toBe(
    'Opus 5.6 · context 8% (32.1k) · $0.04',
  );
});

// The user's line needs a shell, which on Windows comes only with Git.
test.skipIf(process.platform === 'win32')(
  "keeps the user's line, and adds the other sessions and the beacon",
  async () => {
    const sandbox = useSandbox();
    sandbox.configure({beacon: {enabled: true}});
    const [own, other] = [fakeClaude(sandbox), fakeClaude(sandbox)];
    for (const session of [own, other]) session.setStatus('waiting', {waitingFor: 'permission prompt'});
    const input = aStatusInput({session: own.sessionId});
    const line = await statusline(sandbox, input, {
      own: [String.raw`cat; printf '\n\033[1mmine\033[0m\n'; exit 3`],
    });
    expect(line).toBe(`${input}\n\u001B[1mmine\u001B[0m · ● 1 needs you · beacon?`);
  },
);

// The user's line needs a shell, which on Windows comes only with Git.
test.skipIf(process.platform === 'win32')(
  "the user's line survives bad input and a state folder that cannot be written",
  async () => {
    const sandbox = useSandbox();
    sandbox.write(sandbox.state, 'a file in the way');
    for (const input of ['{"session_id"', aStatusInput()])
      expect(await statusline(sandbox, input, {own: ['echo', 'mine']})).toBe('mine');
  },
);

test('limits are kept per account; a stale reading never wins, and a reset does', async () => {
  const sandbox = enterSandbox();
  const resetsAtMs = Date.now() + HOUR_MS;
  const work = {CLAUDE_CONFIG_DIR: path.join(sandbox.home, '.claude-work')};
  const rate_limits = {primary: {used_percent: 7, window_minutes: 300, resets_in_seconds: 600}};
  appendLines(sandbox, '.codex/sessions/a.jsonl', [
    {timestamp: new Date(), payload: {type: 'token_count', rate_limits}},
  ]);
  await scanAll();
  const shown = () =>
    readBoard().usage.limits.map(({account, percent}) => `${path.basename(account)} ${percent}`);

  await statusline(sandbox, aStatusInput({session: 'busy', limits: [58, resetsAtMs]}));
  await statusline(sandbox, aStatusInput({session: 'work', limits: [12, resetsAtMs]}), {env: work});
  await statusline(sandbox, aStatusInput({session: 'idle', limits: [54, resetsAtMs]}));
  expect(shown()).toEqual(['.claude 58', '.claude-work 12', '.codex 7']);
  await statusline(
    sandbox,
    aStatusInput({session: 'busy', replies: 2, limits: [2, resetsAtMs + 5 * HOUR_MS]}),
  );
  await statusline(sandbox, aStatusInput({session: 'idle', limits: [54, resetsAtMs]}));
  expect(shown()).toEqual(['.claude 2', '.claude-work 12', '.codex 7']);
});

test('a 200k window is full where it is compacted, with the status line and without', async () => {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  claude.append(aReply({input: 152_000}, {sessionId: claude.sessionId, model: 'claude-opus-4-6'}));
  await scanAll();
  expect(readBoard().sessions[0].context.share).toBeCloseTo(0.91);
  const input = aStatusInput({tokens: 152_000, percent: 76, window: 200_000});
  expect(await statusline(sandbox, input)).toContain('context 91% (152k)');
});

test('a 1M window of the same model is far from full there', async () => {
  const claude = fakeClaude(enterSandbox());
  const fields = {
    sessionId: claude.sessionId,
    model: 'claude-opus-4-6',
    requestedModel: 'claude-opus-4-6[1m]',
  };
  claude.append(aReply({input: 152_000}, fields));
  await scanAll();
  expect(readBoard().sessions[0].context.share).toBeCloseTo(0.157);
});

test("a compaction in a 1M window teaches nothing about the model's usual one", async () => {
  const sandbox = enterSandbox();
  appendLines(sandbox, '.claude/projects/p/s.jsonl', [
    aReply(undefined, {model: 'claude-opus-4-6', requestedModel: 'claude-opus-4-6[1m]'}),
    {
      subtype: 'compact_boundary',
      timestamp: new Date(),
      compactMetadata: {trigger: 'auto', preTokens: 900_000},
    },
  ]);
  await scanAll();
  expect(scanSummaries.read().compactsAt).toEqual({
    'claude-opus-4-6': 167_000,
    'claude-opus-4-6[1m]': 900_000,
  });
});

test("a row gets its cost, and its share from the model's last compaction until its status line says", async () => {
  const sandbox = enterSandbox();
  const claude = fakeClaude(sandbox);
  const {sessionId} = claude;
  const compactMetadata = {trigger: 'auto', preTokens: 160_000};
  const timestamp = new Date(Date.now() - 2 * MINUTE_MS);
  appendLines(sandbox, '.claude/projects/p/old.jsonl', [
    aReply(),
    {subtype: 'compact_boundary', timestamp, compactMetadata},
  ]);
  claude.append(aReply({input: 80_000}, {sessionId}));
  await scanAll();
  expect(readBoard().sessions).toMatchObject([
    {costUsd: expect.closeTo(0.32), context: {tokens: 80_000, share: 0.5}},
  ]);
  await statusline(sandbox, aStatusInput({session: sessionId, tokens: 80_000, percent: 20}));
  expect(readBoard().sessions[0].context.share).toBe(0.2);
});

test('counts no transcript, and writes nothing while its session is idle', async () => {
  const sandbox = useSandbox();
  const claude = fakeClaude(sandbox);
  const {sessionId} = claude;
  claude.append(aReply(undefined, {sessionId}));
  const record = path.join(sandbox.state, `usage/contexts/${sessionId}.json`);
  await statusline(sandbox, aStatusInput({session: sessionId}));
  const {ino, mtimeMs} = fs.statSync(record);
  await statusline(sandbox, aStatusInput({session: sessionId}));
  expect(fs.statSync(record)).toMatchObject({ino, mtimeMs});
  expect(fs.readdirSync(path.join(sandbox.state, 'usage'))).toEqual(['contexts']);
});
