import * as z from 'zod/mini';
import {field, section} from '../../core/settings.ts';

export const beaconSettings = () =>
  section({
    enabled: field(z.boolean(), false, 'Show sessions on the USB beacon.'),
    port: field(z.string(), '', "The beacon's serial port. If it is empty or missing, bellboard searches."),
  });
