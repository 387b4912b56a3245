import {SIZE_LIMITS} from '../../../core/size-limits.ts';
import type {RequestContext} from '../../../core/request.ts';
import type {Reader} from '../../../store/reader.ts';
import {inspectFile} from '../../../system/inspect-file.ts';
import {readCommandLine} from '../../../system/process/index.ts';
import type {Grant} from './offers.ts';
import type {PermissionSettings} from './permission-settings.ts';
import type {ToolInput} from '../transcript/tools.ts';

/** Without a mode in the approval, Claude Code returns to the mode before plan mode, which may accept every edit. */
export const MANUAL_MODE = {type: 'setMode', mode: 'default', destination: 'session'} as const;

export const PLAN_CONTEXT: RequestContext = {
  warnings: [],
  mode: 'manual',
  notes: ['A plain approval continues in manual mode, which asks before edits.'],
};

/** The other modes in which the session can continue. The hook's payload does not list them. */
export function planGrants(pid: number, settings: PermissionSettings[]): Grant[] {
  const grant = (mode: string, text: string): Grant => ({
    offer: {kind: 'mode', text},
    update: {...MANUAL_MODE, mode},
  });
  const hasAuto = !settings.some(
    (each) => (each.disableAutoMode ?? each.permissions?.disableAutoMode) === 'disable',
  );
  const hasBypass =
    settings.some(({permissions}) => permissions?.defaultMode === 'bypassPermissions') ||
    /\s--(?:(?:allow-)?dangerously-skip-permissions|permission-mode[= ]bypassPermissions)(?:\s|$)/.test(
      readCommandLine(pid),
    );
  return [
    grant('acceptEdits', 'Accept edits: change files without asking, for this session'),
    ...(hasAuto ? [grant('auto', 'Auto mode: Claude Code decides what needs asking, for this session')] : []),
    ...(hasBypass
      ? [grant('bypassPermissions', 'Bypass permissions: run everything without asking, for this session')]
      : []),
  ];
}

const loadNothing = () => true;

/**
 * Claude Code approves the text of the plan's file, which Ctrl-G in its dialog edits. Gives the call's input with
 * the current text if that has changed, and `unreadable` if the file can no longer be shown.
 */
export function readEditedPlan(input: ToolInput, reader: Reader): ToolInput | 'unreadable' | undefined {
  const {plan, planFilePath: file} = input;
  if (typeof plan !== 'string' || typeof file !== 'string') return undefined;
  // The reader only starts the watch. Its value may be older than an answer that has just arrived.
  reader.read(file, loadNothing);
  const content = inspectFile(file, SIZE_LIMITS.hookPayloadBytes);
  // Some editors remove the file for a moment while they save.
  if (content.kind === 'missing') return undefined;
  if (content.kind !== 'text') return 'unreadable';
  return content.text === plan ? undefined : {...input, plan: content.text};
}
