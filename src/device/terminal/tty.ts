import fs from 'node:fs';

/** Writes in one call, so that the text cannot be split by the agent's own output. False when that failed. */
export function writeToTty(tty: string, text: string): boolean {
  const {O_WRONLY, O_NOCTTY, O_NONBLOCK} = fs.constants;
  let file: number | undefined;
  try {
    // Without O_NONBLOCK, a terminal stopped by Ctrl-S or by a dead SSH link would hang us.
    file = fs.openSync(tty, O_WRONLY | O_NOCTTY | O_NONBLOCK);
    return fs.writeSync(file, text) > 0;
  } catch {
    return false;
  } finally {
    if (file !== undefined) fs.closeSync(file);
  }
}

/** An operating system command, the kind of escape sequence that sets colours and shows notifications. */
export function osc(body: string): string {
  return `\u001B]${body}\u0007`;
}

/** When a key last came from that terminal, to within some seconds; 0 when that is not known. */
export function lastInputMs(tty: string | null): number {
  return tty ? (fs.statSync(tty, {throwIfNoEntry: false})?.atimeMs ?? 0) : 0;
}
