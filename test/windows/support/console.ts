import path from 'node:path';
import {stripVTControlCharacters} from 'node:util';
import {powershellFile} from '../../../src/system/windows/programs.ts';
import {isAlive} from '../../support/sidecar.ts';
import {waitFor} from '../../support/wait.ts';

const SCRIPT = path.join(import.meta.dirname, 'console.ps1');
const IN_CONSOLE = [process.execPath, path.join(import.meta.dirname, 'in-console.js')];

/** Runs a program in a console of its own. Wine breaks lines in odd places, so a test can look only for short texts. */
export async function openConsole(sandbox, words, {env = {}, cwd = sandbox.home} = {}) {
  const child = sandbox.run(powershellFile(), ['-NoProfile', '-NonInteractive', '-File', SCRIPT], {
    cwd,
    env: {...env, CONSOLE_COMMAND: [...IN_CONSOLE, ...words].map((word) => `"${word}"`).join(' ')},
    buffer: false,
  });
  let [output, errors] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (errors += text));
  const pid = await waitFor(
    () => Number(/^(\d+)\s/.exec(errors)?.[1]),
    () => errors,
  );
  const kill = () => isAlive(pid) && process.kill(pid);
  sandbox.onDispose(kill);
  const printed = () => stripVTControlCharacters(output);
  const withoutSpaces = (text) => text.replace(/\s/g, '');
  return {
    kill,
    printed,
    type: (keys) => void child.stdin.write(keys),
    waitForText: (text) => waitFor(() => withoutSpaces(printed()).includes(withoutSpaces(text)), printed),
    waitForExit: () => waitFor(() => child.exitCode !== null, printed).then(() => child.exitCode),
  };
}
