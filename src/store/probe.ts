import * as z from 'zod/mini';
import {defineRecords} from './records.ts';

/** By token: proof for `doctor` that the registered command reached our hook, and that the hook can write here. */
export const probes = defineRecords(
  'probes',
  z.lazy(() => z.literal(true)),
);

/** The payload that `doctor` sends in place of an agent's. */
export const probePayload = (token: string): string => JSON.stringify({bellboard_probe: token});

/** Leaves the proof, and gives true, when the hook's payload came from `doctor`. */
export function answerProbe(payload: unknown): boolean {
  const token = (payload as {bellboard_probe?: unknown} | null | undefined)?.bellboard_probe;
  if (typeof token !== 'string') return false;
  probes.write(token, true);
  return true;
}
