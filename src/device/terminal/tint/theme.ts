import {osc} from '../tty.ts';

const ANSWER_TIMEOUT_MS = 1000;
/** Every terminal answers this request for its attributes, and in order, so its answer ends the wait. */
const ATTRIBUTES = '\u001B[c';

/** Asks this process's own terminal whether its background is dark or light. Null when it does not say. */
export async function queryTheme(): Promise<'dark' | 'light' | null> {
  const {stdin, stdout} = process;
  if (!stdin.isTTY || !stdout.isTTY) return null;
  const wasRaw = stdin.isRaw;
  let answer = '';
  await new Promise<void>((resolve) => {
    const timer = setTimeout(finish, ANSWER_TIMEOUT_MS);
    function onData(chunk: Buffer | string) {
      answer += String(chunk);
      if (/\u001B\[\?[\d;]*c/.test(answer)) finish();
    }
    function finish() {
      clearTimeout(timer);
      stdin.off('data', onData).setRawMode(wasRaw).pause();
      resolve();
    }
    stdin.setRawMode(true).on('data', onData).resume();
    stdout.write(osc('11;?') + ATTRIBUTES);
  });
  // Green carries most of a colour's brightness.
  const green = /\]11;rgba?:\w+\/([\da-f])/i.exec(answer)?.[1];
  if (!green) return null;
  return Number.parseInt(green, 16) >= 8 ? 'light' : 'dark';
}
