import * as z from 'zod/mini';
import {field, section} from '../core/settings.ts';

export const RISK_NAMES = [
  'force-push',
  'recursive-delete',
  'production',
  'migration',
  'secrets',
  'download-to-shell',
  'look-alike-letters',
] as const;

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

export const approvalSettings = () =>
  section({
    enabled: field(z.boolean(), true, 'Allow answering requests from bellboard.'),
    risks: section({
      off: field(z.array(z.enum(RISK_NAMES)), [], 'The built-in risk flags to turn off.'),
      extra: field(
        z.record(z.string(), z.string().check(z.refine(isPattern, 'Use a valid regular expression.'))),
        {},
        'Your own risk flags, each a name and a regular expression.',
      ),
    }),
  });

/** Whether the settings let requests be answered from here. */
export function approvalsAreOn(settings: {approvals: {enabled: boolean}; privacy: string}): boolean {
  return settings.approvals.enabled && settings.privacy !== 'strict';
}

export const replySettings = () =>
  section({
    enabled: field(z.boolean(), false, 'Allow replies and stops. `bellboard setup --reply` turns this on.'),
    continueAfterLimit: field(
      z.boolean(),
      false,
      'Tell a session to continue when its usage limit resets, if its agent does not.',
    ),
  });

/** A sentence when the settings forbid replies and stops, and otherwise null. */
export function whyRepliesAreOff(settings: {replies: {enabled: boolean}; privacy: string}): string | null {
  if (settings.privacy === 'strict') return 'Replies and stops are off under strict privacy.';
  return settings.replies.enabled
    ? null
    : 'Replies and stops are off. `bellboard setup --reply` turns them on.';
}
