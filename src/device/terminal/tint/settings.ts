import * as z from 'zod/mini';
import {field, section} from '../../../core/settings.ts';

const color = (fallback: string, when: string) =>
  field(
    z.string().check(z.regex(/^(?:#[\da-fA-F]{6}|none)$/, 'Use a colour such as "#e5484d", or "none".')),
    fallback,
    `The colour ${when}.`,
  );

export const tintSettings = () =>
  section({
    enabled: field(z.boolean(), false, "Colour each session's tab or pane by its state."),
    theme: field(
      z.enum(['dark', 'light']),
      'dark',
      'Whether your terminal\'s background is "dark" or "light".',
    ),
    colors: section({
      approval: color('#e5484d', 'while an approval waits'),
      question: color('#f5a524', 'while a question waits'),
      error: color('#d864d8', 'of an unseen error'),
      done: color('#46a758', 'for ten minutes after a turn'),
      working: color('none', 'while a turn runs'),
      compacting: color('none', 'during a compaction'),
      background: color('none', 'while a background task runs'),
    }),
  });
