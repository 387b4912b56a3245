// Loaded into the real board: presses a key after each frame, and reports the live heap early and at the end.
const fs = require('node:fs');
const v8 = require('node:v8');
const vm = require('node:vm');

/** Ink ends the terminal's synchronized update after each frame. */
const END_OF_FRAME = '\u001B[?2026l';

const {FRAMES, REPORT} = process.env;
delete process.env.NODE_OPTIONS;
v8.setFlagsFromString('--expose-gc');
const collect = vm.runInNewContext('gc');

function heapMb() {
  collect();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

// Started late, so that every frame counted is one of Ink's.
setTimeout(() => {
  const write = process.stdout.write.bind(process.stdout);
  let frames = 0;
  let presses = 0;
  let earlyMb;
  const press = () => process.stdin.emit('data', presses++ % 28 < 14 ? 'j' : 'k');
  // A key at the end of the list draws nothing.
  const stalled = setInterval(press, 100);
  process.stdout.write = (text, ...rest) => {
    if (text === END_OF_FRAME) {
      if (++frames === 2000) earlyMb = heapMb();
      stalled.refresh();
      if (frames < Number(FRAMES)) setImmediate(press);
      else if (frames === Number(FRAMES))
        fs.writeFileSync(REPORT, JSON.stringify({earlyMb, lateMb: heapMb()}));
    }
    return write(text, ...rest);
  };
}, 3000);
