// What it costs to ask for usage, beside ccusage's native binary, and what the status line costs beside the same history.
import assert from 'node:assert/strict';
import {randomUUID} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import {DAY_MS} from '../../src/core/time.ts';
import {programPath} from '../../test/e2e/support/programs.ts';
import {countedIn, writeCorpus} from '../../test/support/corpus/corpus.ts';
import {fakeClaude} from '../../test/support/fake-claude.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {aReply, aStatusInput, jsonLines} from '../../test/support/usage.ts';
import {BARE_NODE, type Case, compare, type Figure, inSandbox, ratio} from '../kit.ts';

/** A first and a later scan may take these shares of ccusage's CPU. A small size gets more rounds, as it is noisier. */
const SIZES = [
  {megabytes: 10, rounds: 5},
  {megabytes: 100, rounds: 11, first: 0.9},
  {megabytes: 1000, rounds: 5, first: 0.5, later: 0.07},
];
const MANY_FILES = 20_000;
const USAGE = [process.execPath, CLI, 'usage', '--json'];
/** What the sidecar and the board run after a reply. */
const SCAN = [process.execPath, CLI, 'usage', '--scan'];
// Makes Node print its peak memory, in kilobytes, as it exits.
const REPORT_PEAK = "process.on('exit', () => console.error(process.resourceUsage().maxRSS))";

async function measureSize(
  sandbox,
  {megabytes, rounds, first, later}: any,
): Promise<{figures: Figure[]; coldMs: number}> {
  const seed = Math.floor(Math.random() * 2 ** 31);
  const {truth, recent} = writeCorpus(path.join(sandbox.home, '.claude'), {megabytes, seed});
  assert.deepEqual(await countedIn(sandbox), truth, `The totals differ from the truth for seed ${seed}.`);

  // The package leaves it to its launcher to make the binary executable.
  const binary = fs.readFileSync(programPath(`@ccusage/ccusage-linux-${process.arch}`, 'bin/ccusage'));
  const ccusage = sandbox.write(path.join(sandbox.bin, 'ccusage'), binary, 0o755);
  const forget = () => fs.rmSync(path.join(sandbox.state, 'usage'), {recursive: true, force: true});
  const grow = () =>
    fs.appendFileSync(recent.file, jsonLines([aReply(undefined, {sessionId: recent.sessionId})]));
  const commands = {
    peer: {command: [ccusage, 'daily', '--offline', '--json']},
    cold: {command: USAGE, before: forget},
    warm: {command: USAGE, before: grow},
    scan: {command: SCAN, before: grow},
  };
  const {peer, cold, warm, scan} = await compare(sandbox, commands, {rounds, warmUps: 0});
  forget();
  const {stderr} = await sandbox.run(process.execPath, [
    '-r',
    sandbox.write('peak.cjs', REPORT_PEAK),
    ...USAGE.slice(1),
  ]);
  const {line, node} = await timeStatusLine(sandbox, recent);

  const size = megabytes < 1000 ? `${megabytes} MB` : '1 GB';
  const figures = [
    ratio(`CPU of a first \`usage\`, ${size}`, cold.cpuMs, 'ccusage', peer.cpuMs, first),
    ratio(`Wall time of a first \`usage\`, ${size}`, cold.wallMs, 'ccusage', peer.wallMs),
    ratio(`CPU of \`usage\` after a reply, ${size}`, warm.cpuMs, 'ccusage', peer.cpuMs, later),
    ratio(`CPU of a background scan after a reply, ${size}`, scan.cpuMs, 'ccusage', peer.cpuMs, later),
    {
      name: `Peak memory of a first \`usage\`, ${size}`,
      value: Number(stderr) / 1024,
      unit: 'MB',
      atMost: 150,
      note: `seed ${seed}`,
    },
    ratio(`CPU of \`statusline\` after a reply, ${size}`, line.cpuMs, 'node -e 0', node.cpuMs, 1.6),
  ];
  return {figures, coldMs: cold.cpuMs};
}

/** Its most expensive usual run: among five sessions and beside the sidecar that it starts, with a new context and new limits to record. */
function timeStatusLine(sandbox, recent) {
  for (let index = 0; index < 5; index++) fakeClaude(sandbox, {project: `project-${index}`}).append(aReply());
  const resetsAtMs = Date.now() + 3_600_000;
  let replies = 0;
  const line = {
    env: {BELLBOARD_NO_SIDECAR: ''},
    command: [process.execPath, CLI, 'statusline'],
    get input() {
      return aStatusInput({session: recent.sessionId, replies: ++replies, limits: [replies, resetsAtMs]});
    },
  };
  return compare(sandbox, {line, node: BARE_NODE}, {rounds: 21, warmUps: 10});
}

/** Each transcript is a conversation of its own, as scripted runs leave them, which is the most work for its size. */
async function measureManyFiles(sandbox): Promise<Figure[]> {
  const files = Array.from({length: MANY_FILES}, (_, index) => {
    const [sessionId, cwd] = [randomUUID(), `/home/dev/project-${index % 50}`];
    const reply = aReply(undefined, {sessionId, cwd, atMs: Date.now() - (index / MANY_FILES) * 29 * DAY_MS});
    return sandbox.write(
      `.claude/projects/${cwd.replaceAll('/', '-')}/${sessionId}.jsonl`,
      jsonLines([reply]),
    );
  });
  let replies = MANY_FILES;
  function grow() {
    fs.appendFileSync(files[0], jsonLines([aReply()]));
    replies++;
  }
  const commands = {scan: {command: SCAN, before: grow}, report: {command: USAGE, before: grow}};
  const {scan, report} = await compare(sandbox, commands, {rounds: 5, warmUps: 1});
  const counted = Object.values<any>(await countedIn(sandbox)).reduce((sum, {steps}) => sum + steps, 0);
  assert.equal(counted, replies);
  return [
    {
      name: 'CPU of a background scan after a reply, 20,000 files',
      value: scan.cpuMs,
      unit: 'ms',
      atMost: 250,
    },
    {
      name: 'CPU of `usage` after a reply, 20,000 files',
      value: report.cpuMs,
      unit: 'ms',
      note: 'It lists 20,000 sessions.',
    },
  ];
}

const measure: Case = async () => {
  const results = [];
  for (const size of SIZES) results.push(await inSandbox({}, (sandbox) => measureSize(sandbox, size)));
  const growth = ratio(
    'CPU of a first `usage`, 1 GB',
    results[2].coldMs,
    'that of 100 MB',
    results[1].coldMs,
    10,
  );
  return [...results.flatMap(({figures}) => figures), growth, ...(await inSandbox({}, measureManyFiles))];
};

export default measure;
