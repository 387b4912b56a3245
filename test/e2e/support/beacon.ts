import fs from 'node:fs';
import path from 'node:path';
import {waitFor} from '../../support/wait.ts';

const LOOKS = ['need', 'held', 'err', 'look', 'work', 'wait', 'stale', 'start', 'idle', 'end'];
const within = (value, min, max) => Number.isInteger(value) && value >= min && value <= max;
const optional = (value, max) => value === undefined || within(value, 0, max);
const isText = (value, bytes) => typeof value === 'string' && /^[ -~]*$/.test(value) && value.length <= bytes;

/** Whether the firmware would draw this line as it was meant. */
export function firmwareAccepts(line) {
  if (!line.startsWith('{') || !isText(line, 1024)) return false;
  const {t, v, n, sel, cost = 0, rl = {}, s} = JSON.parse(line);
  if (t === 'hello') return true;
  const isRow = ({id, l, st, age, ctx, m = ''}) =>
    isText(id, 8) &&
    isText(l, 16) &&
    LOOKS.includes(st) &&
    within(age, 0, 3_599_999) &&
    optional(ctx, 100) &&
    isText(m, 8);
  const isHeader = t === 'snap' && v === 1 && within(n, 0, 99) && cost >= 0 && cost <= 9999.99;
  const isFooter = within(sel, -1, s.length - 1) && optional(rl.h5, 100) && optional(rl.d7, 100);
  return isHeader && isFooter && s.length <= 6 && s.every(isRow);
}

/** A stand-in for the board: socat holds a pseudo-terminal at `port`, and passes its bytes to and from this process. */
export async function plugBeacon(sandbox, {name = 'ttyBEACON', beating = true} = {}) {
  const port = path.join(sandbox.root, name);
  const socat = sandbox.run('socat', [`pty,raw,echo=0,link=${port}`, 'stdio'], {buffer: false});
  await waitFor(() => fs.existsSync(port));
  let unfinished = '';

  const board = {
    port,
    beating,
    bytes: 0,
    /** Lines that the firmware would reject, garble or take for a console command. */
    faults: [] as string[],
    /** The snapshot on its screen. */
    screen: undefined as any,
    onDraw: () => {},
    waitForRows: (test) =>
      waitFor(
        () => board.screen && test(board.screen.s) && board.screen,
        () => JSON.stringify(board),
      ),
    /** It neither reads nor writes until `unwedge`. */
    wedge: () => socat.kill('SIGSTOP'),
    unwedge: () => socat.kill('SIGCONT'),
    async unplug() {
      clearInterval(heart);
      socat.kill('SIGTERM');
      await socat;
    },
  };

  socat.stdout.setEncoding('latin1').on('data', (chunk) => {
    board.bytes += chunk.length;
    const lines = (unfinished + chunk).split(/[\r\n]/);
    unfinished = lines.pop();
    for (const line of lines.filter(Boolean)) {
      if (!firmwareAccepts(line)) board.faults.push(line);
      else if (line.includes('"snap"')) board.screen = JSON.parse(line);
      board.onDraw();
    }
  });
  // The real one beats every 3 s, which would only make the tests slow.
  const heart = setInterval(() => {
    if (board.beating) socat.stdin.write('some plain text\r\n{"t":"hb","fw":"0.2.2","up":95}\r\n');
  }, 200);
  sandbox.onDispose(() => clearInterval(heart));
  return board;
}
