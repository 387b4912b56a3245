import * as z from 'zod/mini';
import {field, section} from '../../../core/settings.ts';

const color = (fallback: string, when: string) =>
  field(
    z.string().check(z.regex(/^(?:#[\da-fA-F]{6}|none)$/, 'Use a colour such as "#e5484d", or "none".')),
    fallback,
    `The colour ${when}, as "#rrggbb" or "none".`,
  );

export const tintSettings = () =>
  section({
    enabled: field(z.boolean(), false, "Colour each session's tab or pane by its state."),
    theme: field(
      z.enum(['dark', 'light']),
      'dark',
      "Your terminal's background, which a tint stays close to, so that text stays readable.",
    ),
    colors: section({
      approval: color('#e5484d', 'while a permission or a plan waits'),
      question: color('#f5a524', 'while a question waits'),
      error: color('#d864d8', 'after an error, until you have seen it'),
      done: color('#46a758', 'for ten minutes after a turn has finished'),
      working: color('none', 'while a turn runs'),
      compacting: color('none', 'during a compaction'),
      background: color('none', 'while a background task runs'),
    }),
  });
