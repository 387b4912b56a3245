import * as z from 'zod/mini';
import {field, section} from './field.ts';

export const beaconSettings = section({
  enabled: field(z.boolean(), false, 'Whether to drive the USB beacon.'),
});
