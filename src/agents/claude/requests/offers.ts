import * as z from 'zod/mini';
import type {Offer} from '../../../core/request.ts';
import {reveal} from '../../../core/text.ts';

const destination = z.string();

// Strict, since a key that we cannot put into words must not be granted.
const suggestionSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('addRules'),
    rules: z.array(z.strictObject({toolName: z.string(), ruleContent: z.optional(z.string())})),
    behavior: z.literal('allow'),
    destination,
  }),
  z.strictObject({type: z.literal('addDirectories'), directories: z.array(z.string()), destination}),
  z.strictObject({type: z.literal('setMode'), mode: z.string(), destination}),
]);

type Suggestion = z.infer<typeof suggestionSchema>;

/** One part of "always": what the user reads, and what Claude Code is sent for it. */
export interface Grant {
  offer: Offer;
  update: Suggestion;
}

const SCOPES = new Map([
  ['session', 'for this session'],
  ['localSettings', 'in this project, saved to .claude/settings.local.json'],
  ['projectSettings', 'in this project, saved to the shared .claude/settings.json'],
  ['userSettings', 'in every project, saved to your settings'],
]);

const MODES = new Map([
  ['acceptEdits', 'Accept all file edits without asking'],
  ['bypassPermissions', 'Run everything without asking'],
]);

/** Splits Claude Code's suggestions into parts that can be taken one by one. Those that we do not know are left out. */
export function toGrants(suggestions: unknown[]): Grant[] {
  return suggestions.flatMap((suggestion) => {
    const known = suggestionSchema.safeParse(suggestion).data;
    return known ? split(known) : [];
  });
}

function split(suggestion: Suggestion): Grant[] {
  const scope = SCOPES.get(suggestion.destination) ?? `saved to ${suggestion.destination}`;
  const grant = (kind: Offer['kind'], words: string, update: Suggestion): Grant => ({
    offer: {kind, text: reveal(`${words} ${scope}`).replaceAll('\n', '↵')},
    update,
  });
  switch (suggestion.type) {
    case 'addRules':
      return suggestion.rules.map((rule) => {
        const subject =
          rule.ruleContent === undefined
            ? `every use of ${rule.toolName}`
            : `${rule.toolName}(${rule.ruleContent})`;
        return grant('rule', `Allow ${subject}`, {...suggestion, rules: [rule]});
      });
    case 'addDirectories':
      return suggestion.directories.map((folder) =>
        grant('folder', `Give access to the folder ${folder}`, {...suggestion, directories: [folder]}),
      );
    case 'setMode':
      return [grant('mode', MODES.get(suggestion.mode) ?? `Switch to ${suggestion.mode} mode`, suggestion)];
  }
}
