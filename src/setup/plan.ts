import {structuredPatch} from 'diff';
import {messageOf, UserError} from '../core/errors.ts';
import {reveal} from '../core/text.ts';
import {applyChange, type Change, type Preview, previewChange} from './change.ts';
import {gap, span} from '../core/terminal-text/line.ts';
import {confirm, isInteractive, print, say, shorten} from '../system/prompts.ts';

/** Reports a file that could not be edited. The command goes on with the other files, and then fails. */
export function reportSkippedFile(error: unknown): void {
  const problem = reveal(shorten(messageOf(error)));
  console.error(`bellboard: ${problem} That file is left as it is: fix it, and try again.`);
  process.exitCode = 1;
}

/** Previews the changes that would alter their file. A change that cannot be made is reported and left out. */
export function previewAll(changes: Change[]): Preview[] {
  const skipped = new Set<string>();
  return changes.flatMap((change) => {
    try {
      const preview = previewChange(change);
      return preview.after === preview.before ? [] : [preview];
    } catch (error) {
      if (!skipped.has(change.file)) reportSkippedFile(error);
      skipped.add(change.file);
      return [];
    }
  });
}

export function printStep(file: string, ...summaries: string[]): void {
  say(file, 'strong', [gap(2)]);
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

/** Returns the changes that were applied, and reports the others. */
export function applyAll(previews: Preview[]): Preview[] {
  return previews.filter((preview) => applyOrReport(() => applyChange(preview)));
}

/** Whether `apply` worked. A failure is reported. */
export function applyOrReport(apply: () => void): boolean {
  try {
    apply();
    return true;
  } catch (error) {
    reportSkippedFile(error);
    return false;
  }
}
