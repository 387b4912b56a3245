import fs from 'node:fs';
import path from 'node:path';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {watchBoard} from '../../src/sessions/board.ts';
import {watchWith} from '../../src/store/live-reader.ts';
import {readLog} from '../../src/store/log.ts';
import {directReader} from '../../src/store/reader.ts';
import {readSettings} from '../../src/settings/read.ts';
import {readText} from '../../src/system/files.ts';
import {fakeClaude} from '../support/fake-claude.ts';
import {enterSandbox} from '../support/scratch.ts';
import {waitFor} from '../support/wait.ts';

/** Makes reading the matching files fail with EMFILE, until the returned function is called. */
function failReads(pattern) {
  const read = fs.readFileSync;
  const spy = vi.spyOn(fs, 'readFileSync').mockImplementation((file, options) => {
    if (!pattern.test(String(file))) return read(file, options);
    throw Object.assign(new Error('EMFILE: too many open files'), {code: 'EMFILE'});
  });
  onTestFinished(() => spy.mockRestore());
  return () => spy.mockRestore();
}

function collect(start) {
  const seen = [];
  const watcher = start((value) => void seen.push(value));
  onTestFinished(() => watcher.stop());
  return seen;
}
const watchValue = (read) => collect((add) => watchWith((reader) => add(read(reader))));

describe('a read that fails', () => {
  test.each([
    ['the request', /requests.claude/],
    ["its session's files", /sessions.(claude|\d+\.json)/],
    ['the processes', /^\/proc\/\d+\/stat/],
    ['the settings', /config\.json/],
  ])('on %s is tried again, and nothing is deleted meanwhile', async (_name, pattern) => {
    const sandbox = enterSandbox();
    sandbox.configure({});
    const {id} = await fakeClaude(sandbox).ask();
    const stopFailing = failReads(pattern);
    const boards = collect(watchBoard);
    stopFailing();
    const request = await waitFor(() =>
      boards.at(-1).sessions[0]?.requests.find(({status}) => status === 'open'),
    );
    expect(request).toMatchObject({id, summary: 'npm test'});
  });

  test('keeps the last value, and is logged once', async () => {
    const sandbox = enterSandbox();
    fs.mkdirSync(sandbox.state, {recursive: true});
    const file = sandbox.write('watched', 'one');
    const seen = watchValue((reader) => reader.read(file, readText));
    const stopFailing = failReads(/watched$/);
    sandbox.write(file, 'two');
    await waitFor(() => seen.length > 1);
    directReader.read(file, readText);
    stopFailing();
    await waitFor(() => seen.at(-1) === 'two');
    expect(new Set(seen)).toEqual(new Set(['one', 'two']));
    expect(readLog()).toMatchObject([{kind: 'fault', text: expect.stringContaining('EMFILE')}]);
  });

  test("in a parser is logged with the place in the code, and without the file's text", () => {
    const sandbox = enterSandbox();
    fs.mkdirSync(sandbox.state, {recursive: true});
    const file = sandbox.write('transcript', 'CANARY');
    const parseTranscript = (name) => JSON.parse(readText(name));
    expect(directReader.read(file, parseTranscript)).toBeUndefined();
    expect(directReader.read(`${file}-missing`, (name) => fs.readFileSync(name))).toBeUndefined();
    expect(readLog()).toMatchObject([{text: expect.stringMatching(/SyntaxError at parseTranscript/)}]);
    expect(JSON.stringify(readLog())).not.toContain('CANARY');
  });
});

describe('while an editor saves the settings', () => {
  test('a running process stays strict, and takes the defaults only when the file stays away', async () => {
    const sandbox = enterSandbox();
    const file = sandbox.configure({privacy: 'strict'});
    const seen = watchValue((reader) => readSettings(reader).settings);
    fs.renameSync(file, `${file}~`);
    await waitFor(() => seen.length > 1);
    sandbox.configure({privacy: 'strict', tint: {enabled: true}});
    await waitFor(() => seen.at(-1).tint.enabled);
    expect(new Set(seen.map(({privacy}) => privacy))).toEqual(new Set(['strict']));
    fs.rmSync(file);
    await waitFor(() => seen.at(-1).privacy === 'normal');
  });

  test.each([
    ['renamed', (file) => fs.renameSync(file, `${file}~`)],
    ['emptied', (file) => fs.truncateSync(file)],
  ])('a process that starts while the file is %s waits for it', (_name, startSave) => {
    const sandbox = enterSandbox();
    const file = sandbox.configure({privacy: 'strict'});
    startSave(file);
    // The reader waits only for a save that began within the last two seconds.
    vi.setSystemTime(fs.statSync(fs.existsSync(file) ? file : path.dirname(file)).mtime);
    onTestFinished(() => void vi.useRealTimers());
    // The editor finishes during the reader's first pause.
    const pause = vi.spyOn(Atomics, 'wait').mockImplementation(() => sandbox.configure({privacy: 'strict'}));
    onTestFinished(() => pause.mockRestore());
    expect(readSettings().settings.privacy).toBe('strict');
  });
});
