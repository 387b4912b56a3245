// What it costs to ask for usage, beside ccusage's native binary, and what the status line costs beside the same history.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {programPath} from '../../test/e2e/support/programs.ts';
import {countedIn, writeCorpus} from '../../test/support/corpus/corpus.ts';
import {fakeClaude} from '../../test/support/fake-claude.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {aReply, aStatusInput, jsonLines} from '../../test/support/usage.ts';
import {BARE_NODE, type Case, compare, type Figure, inSandbox, ratio} from '../kit.ts';

const SIZES_MB = [10, 100, 1000];
const USAGE = [process.execPath, CLI, 'usage', '--json'];
// Makes Node print its peak memory, in kilobytes, as it exits.
const REPORT_PEAK = "process.on('exit', () => console.error(process.resourceUsage().maxRSS))";

async function measureSize(sandbox, megabytes: number): Promise<{figures: Figure[]; coldMs: number}> {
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
  };
  const {peer, cold, warm} = await compare(sandbox, commands, {rounds: 3, warmUps: 0});
  forget();
  const {stderr} = await sandbox.run(process.execPath, [
    '-r',
    sandbox.write('peak.cjs', REPORT_PEAK),
    ...USAGE.slice(1),
  ]);
  const {line, node} = await timeStatusLine(sandbox, recent);

  const size = megabytes < 1000 ? `${megabytes} MB` : '1 GB';
  const target = (atMost) => (megabytes === 1000 ? atMost : undefined);
  const figures = [
    ratio(`CPU of a first \`usage\`, ${size}`, cold.cpuMs, 'ccusage', peer.cpuMs, target(0.75)),
    ratio(`Wall time of a first \`usage\`, ${size}`, cold.wallMs, 'ccusage', peer.wallMs),
    ratio(`CPU of \`usage\` after a reply, ${size}`, warm.cpuMs, 'ccusage', peer.cpuMs, target(0.1)),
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

/** Its dearest usual run: among five sessions and beside the sidecar that it starts, with a new context and new limits to record. */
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
  return compare(sandbox, {line, node: BARE_NODE}, {warmUps: 10});
}

const measure: Case = async () => {
  const results = [];
  for (const megabytes of SIZES_MB)
    results.push(await inSandbox({}, (sandbox) => measureSize(sandbox, megabytes)));
  const growth = ratio(
    'CPU of a first `usage`, 1 GB',
    results[2].coldMs,
    'that of 100 MB',
    results[1].coldMs,
    10,
  );
  return [...results.flatMap(({figures}) => figures), growth];
};

export default measure;
