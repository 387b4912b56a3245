import * as z from 'zod/mini';
import {field, section} from './field.ts';

export const tintSettings = section({
  enabled: field(z.boolean(), false, "Colour each session's tab or pane by its state."),
});
