// Replays what the real Copilot CLI 1.0.102 wrote. Each line of a recording has the files that changed in one step, the
// processes that ran then, and the tokens that the scripted API had sent. Long texts are left out.
import fs from 'node:fs';
import path from 'node:path';
import {source} from '../../../src/agents/copilot/state/source.ts';
import {settingsSchema} from '../../../src/settings/model/schema.ts';
import {directReader} from '../../../src/store/reader.ts';
import {unlessMissing} from '../../../src/system/files.ts';
import {ROOT} from '../../support/sandbox.ts';
import {enterSandbox} from '../../support/scratch.ts';
import {running} from './fake-processes.ts';

const TIME = /\d{4}-\d\d-\d\dT[\d:.]{12}Z/g;

/** The recording is moved to `startMs`. By default that is ahead, so that each file is older than its events. */
export function startReplay(recording, {startMs = Date.now() + 3_600_000, flags = [] as string[]} = {}) {
  running.clear();
  const sandbox = enterSandbox();
  const configDir = path.join(sandbox.home, '.copilot');
  const steps = fs
    .readFileSync(path.join(ROOT, `test/fixtures/copilot/${recording}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const shiftMs = startMs - steps[0].atMs;
  const shift = (text) => text.replace(TIME, (time) => new Date(Date.parse(time) + shiftMs).toISOString());
  const loaded = new Map();
  /** Like the live reader, it passes each loader its previous result. */
  const reader = {
    ...directReader,
    read(file, load) {
      const values = loaded.get(load) ?? loaded.set(load, new Map()).get(load);
      return values
        .set(
          file,
          unlessMissing(() => load(file, values.get(file))),
        )
        .get(file);
    },
  };

  function apply(name, change) {
    const file = path.join(configDir, name);
    if (!change) return fs.rmSync(file);
    if (change.append) return fs.appendFileSync(file, shift(change.append));
    fs.renameSync(sandbox.write(`${file}.new`, shift(change.write)), file);
    if (change.modifiedAtMs) fs.utimesSync(file, new Date(), new Date(change.modifiedAtMs + shiftMs));
  }

  const replay = {
    sandbox,
    configDir,
    steps: steps.map(({name}) => name),
    nowMs: startMs,
    sent: undefined as any,
    context: (fields = {}): any => ({
      reader,
      nowMs: replay.nowMs,
      settings: settingsSchema.parse({}),
      statesOnly: false,
      ...fields,
    }),
    read: (fields = {}) => source(replay.context(fields)),
    row: (fields = {}): any => replay.read(fields).sessions[0],
    /** Plays up to and including that step, with one pass a second after each step, and gives the last result. */
    playTo(name) {
      for (;;) {
        const step = steps.shift();
        running.clear();
        for (const {pid, args} of step.processes)
          running.set(pid, {args: [...flags, ...args], start: sandbox.root});
        for (const [file, change] of Object.entries(step.files)) apply(file, change);
        Object.assign(replay, {nowMs: step.atMs + shiftMs + 1000, sent: step.sent});
        const result = replay.read();
        for (const cleanup of result.cleanups) cleanup();
        if (step.name === name) return result;
      }
    },
    /** Adds an event to the first row's file, `afterMs` after the last step or event. */
    append(type, data, {afterMs = 0, ...fields} = {}) {
      const file = path.join(configDir, 'session-state', replay.row().conversationId, 'events.jsonl');
      const timestamp = new Date((replay.nowMs += afterMs)).toISOString();
      fs.appendFileSync(
        file,
        `${JSON.stringify({type, data, id: crypto.randomUUID(), timestamp, ...fields})}\n`,
      );
    },
  };
  return replay;
}
