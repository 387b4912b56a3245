import {structuredPatch} from 'diff';
import {messageOf, UserError} from '../core/errors.ts';
import {reveal} from '../core/text.ts';
import {applyChange, type Change, type Preview, previewChange} from './change.ts';
import {gap, span} from '../core/terminal-text/line.ts';
import {confirm, isInteractive, print, say, shorten} from '../system/prompts.ts';

/** Says that one file is left as it is, and fails the command once it has seen to the others. */
export function refuse(error: unknown): void {
  console.error(
    `bellboard: ${reveal(shorten(messageOf(error)))} That file is left as it is: mend it, and try again.`,
  );
  process.exitCode = 1;
}

/** The changes that would alter their file. One that cannot be made is refused, and left out. */
export function previewAll(changes: Change[]): Preview[] {
  const refused = new Set<string>();
  return changes.flatMap((change) => {
    try {
      const preview = previewChange(change);
      return preview.after === preview.before ? [] : [preview];
    } catch (error) {
      if (!refused.has(change.file)) refuse(error);
      refused.add(change.file);
      return [];
    }
  });
}

/** Prints one item of a plan. */
export function printStep(place: string, ...summaries: string[]): void {
  say(place, 'strong', [gap(2)]);
  for (const summary of summaries) say(summary, 'plain', [gap(4)]);
}

/** Prints the lines that a change adds and removes. */
export function printDiff({file, before, after}: Preview): void {
  for (const {lines} of structuredPatch(file, file, before, after, '', '', {context: 1}).hunks) {
    for (const line of lines.filter((text) => !text.startsWith('\\'))) {
      const tone = line.startsWith('+') ? 'good' : line.startsWith('-') ? 'danger' : 'faint';
      print([gap(4), span(reveal(line.replace(/\r$/, '').replaceAll('\t', '  ')), tone)]);
    }
  }
}

/** Whether to go ahead with the plan that was printed. */
export async function confirmPlan(isAgreed: boolean, suggested: boolean): Promise<boolean> {
  if (isAgreed) return true;
  if (!isInteractive())
    throw new UserError('Nothing was changed, as there is no terminal to ask in. Add --yes.');
  if (await confirm('Go ahead?', suggested)) return true;
  say('Nothing was changed.');
  return false;
}

/** Applies each change that it can, and gives those. */
export function applyAll(previews: Preview[]): Preview[] {
  return previews.filter((preview) => {
    try {
      applyChange(preview);
      return true;
    } catch (error) {
      refuse(error);
      return false;
    }
  });
}
