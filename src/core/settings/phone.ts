import * as z from 'zod/mini';
import {field, section} from './field.ts';

export const phoneSettings = section({
  enabled: field(z.boolean(), false, 'Whether pushes are sent.'),
});
