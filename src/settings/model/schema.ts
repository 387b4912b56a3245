import * as z from 'zod/mini';
import {alertSettings} from '../../alerts/settings.ts';
import {approvalSettings, replySettings} from '../../approvals/settings.ts';
import {beaconSettings} from '../../device/beacon/settings.ts';
import {field} from '../../core/settings.ts';
import {hostSettings} from '../../hosts/settings.ts';
import {phoneSettings} from '../../device/phone/settings.ts';
import {tintSettings} from '../../device/terminal/tint/settings.ts';
import {usageSettings} from '../../usage/settings.ts';

export const SETTINGS_VERSION = 1;

/** `config.json`. Parsing `{}` gives the defaults. Building it is slow, so each part waits for first use. */
export const settingsSchema = z.lazy(() =>
  z.strictObject({
    $schema: z.optional(z.string()),
    version: z.optional(z.literal(SETTINGS_VERSION)),
    privacy: field(
      z.enum(['normal', 'strict']),
      'normal',
      'With "strict", no conversation text is stored or shown, and approvals and replies are off.',
    ),
    mouse: field(z.boolean(), true, 'Let the board use the mouse.'),
    approvals: approvalSettings(),
    replies: replySettings(),
    alerts: alertSettings(),
    tint: tintSettings(),
    phone: phoneSettings(),
    beacon: beaconSettings(),
    usage: usageSettings(),
    hosts: hostSettings(),
  }),
);

declare module '../../core/settings.ts' {
  interface Settings extends z.output<typeof settingsSchema> {}
}

/** The JSON Schema of `config.json`, for editors. */
export function settingsJsonSchema(): string {
  const schema = z.toJSONSchema(settingsSchema, {io: 'input', target: 'draft-7'});
  const forEditors = {title: 'bellboard settings', allowComments: true, allowTrailingCommas: true};
  return JSON.stringify({...schema, ...forEditors}, null, 2);
}
