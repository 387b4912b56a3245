import {INSTALLERS} from '../agents/registry.ts';
import {bestEffort} from '../core/errors.ts';
import {findAgentConfigs} from './agent-configs.ts';
import {hasBackup, listFilesWith} from './backups.ts';
import {type Change, peekConfigText, type Preview} from './change.ts';
import {hasHookCommand} from './hook-command.ts';
import {movesOtherHooks, withoutHooks} from './hooks.ts';
import {listEntryRemovals} from './list-entries.ts';
import {withoutStatusLine} from './status-line.ts';
import {listConfigFiles, withoutTmuxBlock} from './tmux-config.ts';

/** A file without our name holds nothing of ours, so it is skipped even if it is malformed. */
const onlyIfOurs =
  (edit: Change['edit']): Change['edit'] =>
  (text, original) =>
    text.includes('bellboard') ? edit(text, original) : text;

/** A file that cannot be read and that setup never edited must not keep bellboard installed. */
const mayHoldOurs = ({file}: Change) => peekConfigText(file) !== '' || bestEffort(() => hasBackup(file));

/** One removal for each file that has a backup or that setup would edit now. Either list alone may be incomplete. */
export function findRemovals(): Change[] {
  const agentFiles = new Set([
    ...findAgentConfigs().flatMap(({installer, configDir}) =>
      [installer.hooksFile?.(configDir) ?? [], installer.statusLineFile?.(configDir) ?? []].flat(),
    ),
    ...listFilesWith('hooks'),
    ...listFilesWith('statusLine'),
  ]);
  return [
    ...[...agentFiles].map((file) => ({
      file,
      summary: 'Remove what bellboard added.',
      edit: onlyIfOurs((text, original) => withoutStatusLine(withoutHooks(file, text, original), original)),
    })),
    ...findAgentConfigs().flatMap(listEntryRemovals),
    ...[...new Set([...listConfigFiles(), ...listFilesWith('tmux')])].map((file) => ({
      file,
      summary: "Remove bellboard's block.",
      edit: onlyIfOurs((text, original) => withoutTmuxBlock(file, text, original)),
    })),
  ].filter(mayHoldOurs);
}

/** What an agent's user must know when a removal moves someone else's hooks up. */
export function findRemovalWarnings({before, after}: Preview): string[] {
  return INSTALLERS.flatMap((installer) => {
    const hadOurs = hasHookCommand(before, installer);
    return hadOurs && movesOtherHooks(before, after) ? (installer.warningWhenHooksMove ?? []) : [];
  });
}
