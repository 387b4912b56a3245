import * as z from 'zod/mini';
import {alertSettings} from './alerts.ts';
import {approvalSettings} from './approvals.ts';
import {beaconSettings} from './beacon.ts';
import {field} from './field.ts';
import {hostSettings} from './hosts.ts';
import {phoneSettings} from './phone.ts';
import {tintSettings} from './tint.ts';
import {usageSettings} from './usage.ts';

export const SETTINGS_VERSION = 1;

const made = <T extends z.ZodMiniType>(part: T | (() => T)): T =>
  typeof part === 'function' ? part() : part;

/** `config.json`. Parsing `{}` gives the defaults. It is built on first use, which costs a hook a quarter of Node's start. */
export const settingsSchema = z.lazy(() =>
  z.strictObject({
    $schema: z.optional(z.string()),
    version: z.optional(z.literal(SETTINGS_VERSION)),
    privacy: field(
      z.enum(['normal', 'strict']),
      'normal',
      'With "strict", no conversation text is stored or shown, and approvals are off.',
    ),
    approvals: made(approvalSettings),
    alerts: made(alertSettings),
    tint: made(tintSettings),
    phone: made(phoneSettings),
    beacon: made(beaconSettings),
    usage: made(usageSettings),
    hosts: made(hostSettings),
  }),
);

export type Settings = z.output<typeof settingsSchema>;
