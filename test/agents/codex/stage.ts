import fs from 'node:fs';
import path from 'node:path';
import {recordHook} from '../../../src/agents/codex/hook/hook.ts';
import {startConnection} from '../../../src/agents/codex/daemon/service.ts';
import {createReadContext} from '../../../src/agents/codex/daemon/tasks.ts';
import {readPayload} from '../../../src/agents/codex/hook/payload.ts';
import {snapshotFiles} from '../../../src/agents/codex/state/records.ts';
import {source} from '../../../src/agents/codex/state/source.ts';
import {directReader} from '../../../src/store/reader.ts';
import {processRef} from '../../../src/system/process/index.ts';
import {ROOT} from '../../support/sandbox.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {waitFor} from '../../support/wait.ts';

export const THREAD = '01a2d570-d502-7ff0-8ac7-c005af53c4b4';

export const readFixture = (name) =>
  fs
    .readFileSync(path.join(ROOT, 'test/fixtures/codex', `${name}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const withoutRepeats = (values) => values.filter((value, index) => value !== values[index - 1]);

/** A sandbox in which this process plays a Codex that runs in that mode. */
export function enterStage(mode = 'terminal') {
  const sandbox = enterSandbox();
  const rollout = sandbox.write(`.codex/rollout-${THREAD}.jsonl`, '');
  const readSource = (fields = {}) => source({...createReadContext(directReader), ...fields});
  let lastAtMs = 0;

  /** Delivers a hook's payload, later than every one before it. */
  function deliver(payload, {env = {}, atMs = Math.max(Date.now(), lastAtMs + 1), host = processRef()} = {}) {
    const {settings} = createReadContext(directReader);
    lastAtMs = atMs;
    recordHook(readPayload(payload), {payload, atMs, env, settings}, {process: host, mode} as any);
  }

  return {
    sandbox,
    rollout,
    readSource,
    deliver,
    row: (fields = {}): any => readSource(fields).sessions[0],
    hook(event, fields = {}, options = {}) {
      const session = {session_id: THREAD, cwd: '/home/dev/proj', transcript_path: rollout, turn_id: 't1'};
      deliver({...session, hook_event_name: event, ...fields}, options);
    },
    append: (line) => fs.appendFileSync(rollout, `${JSON.stringify(line)}\n`),
    /** Connects to the daemon, and waits for that thread's snapshot. */
    async connect(threadId = THREAD) {
      const connection = startConnection();
      sandbox.onDispose(() => connection.stop());
      await waitFor(() => snapshotFiles.read(threadId)?.link);
      return connection;
    },
    /** The text of every file that bellboard has written. */
    stored: () =>
      fs
        .readdirSync(sandbox.state, {recursive: true, withFileTypes: true})
        .filter((entry) => entry.isFile())
        .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), 'utf8'))
        .join('\n'),
  };
}
