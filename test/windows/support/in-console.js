// Runs its arguments on the console that it is in, because Wine gives a program in a pseudoconsole no standard handles.
// When this process is killed, Windows kills that program too.
import {spawnSync} from 'node:child_process';
import fs from 'node:fs';

const [program, ...args] = process.argv.slice(2);
const [input, output] = ['CONIN$', 'CONOUT$'].map((name) => fs.openSync(`\\\\.\\${name}`, 'r+'));
process.exitCode = spawnSync(program, args, {stdio: [input, output, output]}).status ?? 1;
