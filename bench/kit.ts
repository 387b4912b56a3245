import {createSandbox} from '../test/support/sandbox.ts';

/** One line of the report. Without `atMost` it is for information. */
export interface Figure {
  name: string;
  value: number;
  /** Such as "ms", "MB", "%" or "× node -e 0". */
  unit: string;
  atMost?: number;
  /** The raw figures behind a ratio, and the like. */
  note?: string;
}

/** Each file in `cases/` exports one of these as its default. */
export type Case = () => Promise<Figure[]>;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Runs `work` in a sandbox that is removed afterwards. */
export async function inSandbox(options, work) {
  const sandbox = createSandbox(options);
  try {
    return await work(sandbox);
  } finally {
    await sandbox.dispose();
  }
}

/** What every CPU ratio is measured against. */
export const BARE_NODE = {command: [process.execPath, '-e', '0']};

/** The CPU and wall time of one run, its children included. Bash's `time` counts in milliseconds, and not itself. */
async function timeOnce(sandbox, {command, input = '', env = {}, before = undefined as any}) {
  await before?.();
  const script = 'TIMEFORMAT="%3U %3S %3R"; time "$@" >/dev/null 2>&1';
  const {stderr, failed} = await sandbox.run('bash', ['-c', script, 'time', ...command], {input, env});
  if (failed) throw new Error(`${command.join(' ')} failed.`);
  const [user, system, wall] = stderr.split(' ').map((seconds) => Number(seconds) * 1000);
  return {cpuMs: user + system, wallMs: wall};
}

/**
 * Times commands side by side: they take turns, after warm-up rounds, so that noise falls on all alike.
 * Each is {command, input, env, before}. Gives the median {cpuMs, wallMs} under each name.
 */
export async function compare(sandbox, commands, {rounds = 31, warmUps = 2} = {}): Promise<any> {
  const samples = Object.fromEntries(Object.keys(commands).map((name) => [name, [] as any[]]));
  for (let round = -warmUps; round < rounds; round++) {
    for (const [name, command] of Object.entries<any>(commands)) {
      const sample = await timeOnce(sandbox, command);
      if (round >= 0) samples[name].push(sample);
    }
  }
  const summarize = (all) => ({
    cpuMs: median(all.map((s) => s.cpuMs)),
    wallMs: median(all.map((s) => s.wallMs)),
  });
  return Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, summarize(all)]));
}

/** A figure for our time over a peer's, both in milliseconds. */
export function ratio(name: string, oursMs: number, peer: string, peerMs: number, atMost?: number): Figure {
  return {
    name,
    value: oursMs / peerMs,
    unit: `× ${peer}`,
    atMost,
    note: `${oursMs.toFixed(0)} ms / ${peerMs.toFixed(0)} ms`,
  };
}

/** The median of `rounds` runs of `measure`, which gives milliseconds. */
export async function medianOf(rounds: number, measure: (round: number) => Promise<number>): Promise<number> {
  const samples: number[] = [];
  for (let round = 0; round < rounds; round++) samples.push(await measure(round));
  return median(samples);
}
