import fs from 'node:fs';
import path from 'node:path';
import {DAY_MS, HOUR_MS, MINUTE_MS} from '../../../src/core/time.ts';
import {createDice} from './dice.ts';
import {createTranscript} from './transcript.ts';

const MAIN_MODELS = ['claude-opus-5', 'claude-opus-5', 'claude-sonnet-5', 'claude-fable-5-1'];
const AGENT_MODELS = ['claude-haiku-4-5-20251001', 'claude-sonnet-5'];

/**
 * Writes 30 days of made-up Claude Code transcripts under `home`, with forks, subagents and side questions.
 * `traps` adds gateway sessions, which have no request ids, and tool inputs that hold `"id":null`.
 * `truth` has the true totals by UTC date and model, such as "2027-01-31 claude-opus-5".
 */
export function writeCorpus(home, {megabytes, seed, nowMs = Date.now(), traps = true}) {
  const dice = createDice(seed);
  const {between, chance, pick, skewed} = dice;
  const truth = {};
  const files: string[] = [];
  let bytes = 0;

  function count(atMs, model, usage) {
    const key = `${new Date(atMs).toISOString().slice(0, 10)} ${model.replace(/-\d{8}$/, '')}`;
    const row = (truth[key] ??= {steps: 0, input: 0, output: 0, cacheWrite: 0, cacheRead: 0, webSearches: 0});
    row.steps++;
    row.input += usage.input_tokens;
    row.output += usage.output_tokens;
    row.cacheWrite += usage.cache_creation_input_tokens;
    row.cacheRead += usage.cache_read_input_tokens;
    row.webSearches += usage.server_tool_use.web_search_requests;
  }
  const world = {dice, nowMs, traps, count};
  const createAgent = (session, model) => createTranscript(world, session, model, `a${dice.hex(16)}`);

  function save({session, agentId, records}) {
    const nest = chance(0.15) ? 'subagents/workflows/wf_1' : 'subagents';
    const name = agentId ? `${session.id}/${nest}/agent-${agentId}` : session.id;
    const file = path.join(home, 'projects', session.cwd.replaceAll('/', '-'), `${name}.jsonl`);
    const body = Buffer.from(records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    const changedAt = new Date(records.at(-1).timestamp);
    fs.mkdirSync(path.dirname(file), {recursive: true});
    fs.writeFileSync(file, body);
    fs.utimesSync(file, changedAt, changedAt);
    files.push(file);
    bytes += body.length;
  }

  function runSubagent(main) {
    const toolUseId = main.reply('Agent');
    const agent = createAgent(main.session, pick(AGENT_MODELS));
    agent.prompt();
    for (let left = skewed(10, 0.7, 80); left > 0; left--) agent.step();
    save(agent);
    // The parent's tool result repeats the subagent's last usage.
    main.result(toolUseId, {usage: agent.lastReply().message.usage});
  }

  /** A side question replays the parent's last reply under a new request id, and then gets one of its own. */
  function askAside(main) {
    const aside = createAgent(main.session, main.model);
    const last = main.lastReply();
    aside.records.push({...last, isSidechain: true, requestId: last.requestId && dice.apiId('req')});
    aside.prompt();
    aside.reply('Read');
    save(aside);
  }

  function runSession(atMs, forkOf?) {
    const model = forkOf?.model ?? pick(MAIN_MODELS);
    const session = {
      id: dice.uuid(),
      cwd: forkOf?.session.cwd ?? `/home/dev/project-${between(1, 12)}`,
      atMs,
      fast: model === 'claude-opus-5' && chance(0.05),
      gateway: traps && chance(0.1),
    };
    const main = createTranscript(world, session, model);
    main.records = forkOf?.records.map((record) => ({...record, sessionId: session.id})) ?? [];
    main.context = forkOf?.context ?? 0;
    main.prompt();
    main.step();
    for (let left = skewed(45, 1.1, 1500); left > 0 && session.atMs < nowMs - MINUTE_MS; left--) {
      if (chance(0.1)) {
        session.atMs += skewed(MINUTE_MS, 1.5, 3 * HOUR_MS);
        main.prompt();
      }
      if (chance(0.025)) runSubagent(main);
      else main.step();
      if (chance(0.002)) askAside(main);
    }
    save(main);
    return main;
  }

  let previous = runSession(nowMs - 20 * MINUTE_MS);
  const recent = {file: files.at(-1), sessionId: previous.session.id};
  while (bytes < megabytes * 1e6) {
    const isFork = chance(0.12) && previous.session.atMs < nowMs - DAY_MS;
    previous = isFork
      ? runSession(previous.session.atMs + between(MINUTE_MS, DAY_MS / 2), previous)
      : runSession(nowMs - between(HOUR_MS, 30 * DAY_MS));
  }
  return {truth, files, recent};
}

/** What `usage --all --csv` counts in the sandbox, in the shape of a corpus's `truth`. */
export async function countedIn(sandbox) {
  const {stdout, stderr, failed} = await sandbox.bellboard(['usage', '--all', '--csv'], {env: {TZ: 'UTC'}});
  if (failed) throw new Error(stderr);
  const [headings, ...rows] = stdout.split('\n').map((line) => line.split(','));
  const counted = {};
  for (const cells of rows) {
    const row = (counted[`${cells[0]} ${cells[4]}`] ??= {});
    for (let column = 5; column < 11; column++)
      row[headings[column]] = (row[headings[column]] ?? 0) + Number(cells[column]);
  }
  return counted;
}
