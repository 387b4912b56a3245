import type {MouseInput} from '../model.ts';

/** Reports of the buttons and the wheel, in the SGR format. Movement is not reported, so a board at rest stays idle. */
const ON = '\u001B[?1000h\u001B[?1006h';
const OFF = '\u001B[?1006l\u001B[?1000l';

const SGR_START = '\u001B[<';
/** A terminal without the SGR format sends this, and then the button, the column and the line as one byte each. */
const OLD_START = '\u001B[M';
const OLD_OFFSET = 32;

const LEFT_BUTTON = 0;
const WHEEL_STEPS: Record<number, number> = {64: -1, 65: 1};

/** Returns the function that switches mouse reporting. Reporting also ends with the process, even in a crash. */
export function createMouseSwitch(): (isWanted: boolean) => void {
  let isOn = false;

  function setReporting(isWanted: boolean): void {
    if (isWanted !== isOn) process.stdout.write(isWanted ? ON : OFF);
    isOn = isWanted;
  }

  process.prependListener('exit', () => setReporting(false));
  return setReporting;
}

/**
 * Node's key parser splits a mouse report into its start and single characters. The returned function takes each
 * such piece, and says whether it belonged to a report.
 */
export function createMouseParser(onMouse: (mouse: MouseInput) => void): (sequence: string) => boolean {
  let start: string | undefined;
  let body = '';

  function finish([button = -1, column = 0, line = 0]: number[]): void {
    start = undefined;
    const [position, steps] = [{x: column - 1, y: line - 1}, WHEEL_STEPS[button]];
    if (steps) onMouse({kind: 'wheel', steps, ...position});
    else if (button === LEFT_BUTTON) onMouse({kind: 'click', ...position});
  }

  return (sequence) => {
    if (sequence === SGR_START || sequence === OLD_START) {
      [start, body] = [sequence, ''];
    } else if (start === OLD_START && sequence.length === 1 && sequence >= ' ') {
      body += sequence;
      if (body.length === 3) finish(body.split('').map((byte) => byte.charCodeAt(0) - OLD_OFFSET));
    } else if (start === SGR_START && /^[\d;]$/.test(sequence)) {
      body += sequence;
    } else if (start === SGR_START && /^m$/i.test(sequence)) {
      // A small m ends the report of a button's release, which does nothing.
      finish(sequence === 'M' ? body.split(';').map(Number) : []);
    } else {
      start = undefined;
      return false;
    }
    return true;
  };
}
