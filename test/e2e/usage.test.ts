import {once} from 'node:events';
import http from 'node:http';
import path from 'node:path';
import {expect, test} from 'vitest';
import {pressAfterReading, startBoard} from '../support/board.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {useSandbox} from '../support/scratch.ts';
import {createTmux} from '../support/tmux.ts';
import {appendLines, aReply} from '../support/usage.ts';
import {waitFor} from '../support/wait.ts';
import {prepareClaude} from './support/claude.ts';

const reportIn = async (sandbox) => JSON.parse((await sandbox.bellboard(['usage', '--json'])).stdout);

test("Claude Code shows the user's line with the segment, even while idle, and the ledger has its reply", async () => {
  const sandbox = useSandbox();
  const statusLine = {
    type: 'command',
    // Runs can overlap, and one that Claude Code cancels may get no input.
    command: 'cat > ~/draft$$ && test -s ~/draft$$ && mv ~/draft$$ ~/input; echo "my line"',
    refreshInterval: 1,
  };
  const claude = await prepareClaude(sandbox, {settings: {statusLine}});
  await sandbox.bellboard(['setup', '--yes', '--statusline']);
  const session = await claude.start(createTmux(sandbox));
  await session.pane.waitForText('my line');
  await session.prompt([{text: 'All set.', usage: {cache_read_input_tokens: 120_000}}]);
  await session.waitForState('done');

  const input = await waitFor(() => {
    const latest = JSON.parse(sandbox.read('input'));
    return latest.context_window.used_percentage && latest;
  });
  const record = JSON.parse(
    sandbox.read(path.join(sandbox.state, `usage/contexts/${input.session_id}.json`)),
  );
  expect(record.value).toMatchObject({tokens: 121_010, share: 0.3});
  const {totals, limits} = await waitFor(async () => {
    const report = await reportIn(sandbox);
    return report.totals.steps > 0 && report;
  });
  expect(totals).toMatchObject({steps: 1, input: 10, output: 50, cacheWrite: 1000, cacheRead: 120_000});
  // Its bill also has the side requests, such as the one for a title, which no transcript records.
  expect(totals.usd).toBeCloseTo(0.03004, 6);
  expect(input.cost.total_cost_usd).toBeGreaterThanOrEqual(totals.usd - 1e-9);
  expect(limits).toEqual([]);

  fakeClaude(sandbox, {project: 'other'}).setStatus('waiting', {waitingFor: 'permission prompt'});
  await session.pane.waitForText('my line · ● 1 needs you');
  await sandbox.bellboard(['uninstall', '--yes']);
  expect(JSON.parse(sandbox.read('.claude/settings.json')).statusLine).toEqual(statusLine);
});

/** Stands before the scripted API, and adds the headers in which a subscriber's limits arrive. */
async function serveLimits(sandbox, apiUrl, limits) {
  const headers = Object.entries(limits).map(([name, value]) => [
    `anthropic-ratelimit-unified-${name}`,
    value,
  ]);
  const server = http.createServer((request, response) => {
    const onward = http.request(
      apiUrl + request.url,
      {method: request.method, headers: request.headers},
      (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, {...reply.headers, ...Object.fromEntries(headers)})),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.onDispose(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

test("a subscriber's limits reach our own line and the report", async () => {
  const sandbox = useSandbox();
  const claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes', '--statusline']);
  const reset = Math.floor(Date.now() / 1000) + 3600;
  const limits = {
    status: 'allowed',
    '5h-utilization': 0.58,
    '5h-reset': reset,
    '7d-utilization': 0.31,
    '7d-reset': reset,
  };
  const env = {
    ANTHROPIC_API_KEY: '',
    CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token',
    ANTHROPIC_BASE_URL: await serveLimits(sandbox, claude.api.url, limits),
  };
  const session = await claude.start(createTmux(sandbox), {env});
  await session.prompt(['All set.']);
  await session.pane.waitForText(/context \d+% \(21.0k\) · \S+ · 5h 58% ↻\d\d:\d\d · 7d 31%/);
  expect((await reportIn(sandbox)).limits).toMatchObject([
    {window: '5h', percent: expect.closeTo(58), resetsAtMs: reset * 1000},
    {window: '7d', percent: expect.closeTo(31)},
  ]);
});

test("with no sidecar the board has today's cost, and Enter in the usage view jumps to a live session", async () => {
  // In this time zone it is about noon, so the day cannot end during the test.
  const hoursBehind = new Date().getUTCHours() - 12;
  const sandbox = useSandbox({env: {TZ: `Etc/GMT${hoursBehind < 0 ? '' : '+'}${hoursBehind}`}});
  const tmux = createTmux(sandbox);
  const agentTmux = createTmux(sandbox, 'agent');
  const pane = await agentTmux.open(['sh', '-c', 'echo the session itself; exec sleep 600']);
  const env = {TMUX: `${agentTmux.socket},1,0`, TMUX_PANE: pane.id};
  const claude = fakeClaude(sandbox, {project: 'billing', pid: await pane.pid(), env});
  await claude.prompt();
  claude.append(aReply({input: 100_000}, {sessionId: claude.sessionId}));
  appendLines(sandbox, '.claude/projects/p/old.jsonl', [
    aReply({input: 1e6}, {atMs: Date.now() - 20 * 86_400_000}),
  ]);

  const board = await startBoard(tmux, {width: 80, height: 24});
  await board.waitForText('today $0.40');
  await board.press('u');
  await board.waitForText('$0.40 at API prices');
  await board.press('3');
  await board.waitForText('$4.40 at API prices');
  await board.press('Left');
  await board.waitForText('billing live');
  await board.press('j');
  await board.waitForText('⏎ jump');
  await pressAfterReading(board, 'Enter');
  await board.waitForText('the session itself');
});
