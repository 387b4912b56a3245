import {INSTALLERS} from '../agents/registry.ts';
import {findAgentHomes} from './agent-changes.ts';
import {filesWith} from './backups.ts';
import type {Change, Preview} from './change.ts';
import {hasHookCommand} from './hook-command.ts';
import {movesOtherHooks, withoutHooks} from './hooks.ts';
import {withoutStatusLine} from './status-line.ts';
import {listConfigFiles, withoutTmuxBlock} from './tmux-config.ts';

/** A file without our name holds nothing of ours, so that it is broken is no reason to stop. */
const onlyIfOurs =
  (edit: Change['edit']): Change['edit'] =>
  (text, original) =>
    text.includes('bellboard') ? edit(text, original) : text;

/** One removal for each file that setup edited, or would edit: either list may have been lost. */
export function findRemovals(): Change[] {
  const agentFiles = new Set([
    ...findAgentHomes()
      .flatMap(({wiring, home}) => [wiring.hooksFile(home), wiring.statusLineFile?.(home) ?? []])
      .flat(),
    ...filesWith('hooks'),
    ...filesWith('statusLine'),
  ]);
  return [
    ...[...agentFiles].map((file) => ({
      file,
      summary: 'Remove what bellboard added.',
      edit: onlyIfOurs((text, original) => withoutStatusLine(withoutHooks(file, text, original), original)),
    })),
    ...[...new Set([...listConfigFiles(), ...filesWith('tmux')])].map((file) => ({
      file,
      summary: "Remove bellboard's block.",
      edit: onlyIfOurs((text, original) => withoutTmuxBlock(file, text, original)),
    })),
  ];
}

/** What an agent's user must know when a removal moves someone else's hooks up. */
export function warningsFor({before, after}: Preview): string[] {
  return INSTALLERS.flatMap((wiring) => {
    const hadOurs = hasHookCommand(before, wiring);
    return hadOurs && movesOtherHooks(before, after) ? (wiring.warningWhenHooksMove ?? []) : [];
  });
}
