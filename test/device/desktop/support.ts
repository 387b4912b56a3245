import fs from 'node:fs';
import path from 'node:path';

/** An alert with plain defaults. */
export function anAlert(fields = {}): any {
  const text = {title: 'billing-api needs permission', body: 'npm test'};
  return {key: 'need-1', level: 'need', reminder: 0, session: null, ...text, ...fields};
}

/** Puts a shell script first on the sandbox's PATH. `calls()` gives the arguments of each run. */
export function standIn(sandbox, program, script = '') {
  const file = path.join(sandbox.bin, program);
  const record = `printf '%s\\0' "$@" '<end>' >> "$0.calls"`;
  fs.writeFileSync(`${file}.calls`, '');
  fs.writeFileSync(file, `#!/bin/sh\n${record}\n${script}\n`, {mode: 0o755});
  const calls = () => fs.readFileSync(`${file}.calls`, 'utf8').split('<end>\0').slice(0, -1);
  return {file, calls: () => calls().map((call) => call.split('\0').slice(0, -1))};
}
