import fs from 'node:fs';

/**
 * Writes one short line to standard output. Setting up `process.stdout` would add a tenth to the cost of a command
 * that status bars run every few seconds. Everything else uses `console.log`.
 */
export function printLine(text: string): void {
  fs.writeSync(1, `${text}\n`);
}
