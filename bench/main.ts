// Runs the cases in `cases/`, or those named as arguments, and prints their figures as Markdown tables.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type {Figure} from './kit.ts';

const folder = path.join(import.meta.dirname, 'cases');
const all = fs.readdirSync(folder).map((file) => path.parse(file).name);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${all.join(', ')}.`);

function row({name, value, unit, atMost, note = ''}: Figure): string {
  const target = atMost === undefined ? '' : `≤ ${atMost}${value <= atMost ? '' : ', **missed**'}`;
  const rounded = Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
  return `| ${name} | ${rounded} ${unit} | ${target} | ${note} |`;
}

console.log(
  `Node ${process.version}, ${os.availableParallelism()} × ${os.cpus()[0].model}, load ${os.loadavg()[0]}`,
);
for (const name of chosen) {
  const {default: measure} = await import(path.join(folder, `${name}.ts`));
  const startMs = performance.now();
  const figures: Figure[] = await measure();
  console.log(
    [
      '',
      `### ${name} (${Math.round((performance.now() - startMs) / 1000)} s)`,
      '',
      '| What | Measured | Target | Note |',
      '|---|--:|---|---|',
      ...figures.map(row),
    ].join('\n'),
  );
}
