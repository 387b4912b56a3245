import * as z from 'zod/mini';
import {field, section} from '../../core/settings.ts';

export const beaconSettings = () =>
  section({
    enabled: field(z.boolean(), false, 'Whether to drive the USB beacon.'),
    port: field(
      z.string(),
      '',
      'Its serial port. When empty, or while that port is gone, it is searched for.',
    ),
  });
