// Keeps a request for each open dialog, and gives OpenCode the answers.
import fs from 'node:fs';
import {bestEffort} from '../../../core/errors.ts';
import type {AgentRequest, Answer} from '../../../core/request.ts';
import {cleanLine} from '../../../core/text.ts';
import {isOutdated, withChangedWarning} from '../../shared/outdated-context.ts';
import {resolvePath} from '../../shared/paths.ts';
import type {Dialog, ToolCall} from '../model/events.ts';
import type {OpenCodeSession} from '../model/sessions.ts';
import {listWrittenFiles} from '../model/tools.ts';
import type {Client} from './client.ts';
import {describeDenial, describeDialog} from './describe.ts';

interface OpenRequest {
  request: AgentRequest;
  call: ToolCall | undefined;
  /** The state of the files that the call writes. */
  stamp: string;
}

type OpenDialog = Dialog & {openedAtMs: number};

const UNDOES_CHANGES = {
  flag: 'overwrite',
  text: 'OpenCode prepared this before the file changed, so allowing it undoes that newer change.',
};

export function createRequests(client: Client) {
  const requests = new WeakMap<Dialog, OpenRequest>();

  function open(session: OpenCodeSession, dialog: OpenDialog, call: ToolCall | undefined): OpenRequest {
    const project = session.cwd ?? client.cwd();
    const described = describeDialog(dialog, call, project, client.majorVersion);
    const request: AgentRequest = {
      ...described,
      id: crypto.randomUUID(),
      status: described.whyNot ? 'terminal-only' : 'open',
      subagent: session.parentId ? cleanLine(session.agent ?? 'general', 80) : null,
      openedAtMs: dialog.openedAtMs,
    };
    return {request, call, stamp: stampFiles(call, project)};
  }

  function toRequest(session: OpenCodeSession, dialog: OpenDialog): AgentRequest {
    const call = session.turn?.calls.get(dialog.callId ?? '');
    let known = requests.get(dialog);
    // Version 1 can announce a call after its dialog.
    if (!known || (call && !known.call)) known = open(session, dialog, call);
    requests.set(dialog, known);
    const others = [...session.dialogs.values()].filter(
      (each) => each !== dialog && each.kind === 'permission',
    );
    const denialNote = describeDenial(
      dialog,
      session.parentId !== undefined,
      others.length,
      client.majorVersion,
    );
    return {...known.request, denialNote};
  }

  /** Replaces the request with a new one if allowing it would no longer do what was shown. */
  function replaceIfOutdated(session: OpenCodeSession, dialog: OpenDialog, shown: OpenRequest): boolean {
    const current = open(session, dialog, shown.call);
    const {body, context = {warnings: []}} = current.request;
    // OpenCode has already worked out an edited file's whole new content.
    const isPrepared = (body.type === 'edit' || body.type === 'patch') && 'diff' in dialog && dialog.diff;
    const wasWarned = shown.request.context?.warnings.includes(UNDOES_CHANGES);
    const hasFileChanged = current.stamp !== shown.stamp;
    if (isPrepared && (hasFileChanged || wasWarned)) context.warnings.unshift(UNDOES_CHANGES);
    if (!hasFileChanged && !isOutdated(shown.request.context, context)) return false;
    requests.set(dialog, {...current, request: {...current.request, context: withChangedWarning(context)}});
    return true;
  }

  function deny(session: OpenCodeSession, {kind, id}: Dialog, message?: string): Promise<unknown> {
    return kind === 'permission'
      ? client.answerPermission(session.id, id, 'reject', message || undefined)
      : client.dismiss(session.id, id);
  }

  async function give(session: OpenCodeSession, dialog: OpenDialog, shown: OpenRequest, answer: Answer) {
    if (answer.decision === 'deny') return deny(session, dialog, answer.message);
    if (answer.decision === 'allow') {
      if (replaceIfOutdated(session, dialog, shown)) return undefined;
      return client.answerPermission(session.id, dialog.id, answer.offers?.length ? 'always' : 'once');
    }
    if (dialog.kind !== 'question') throw new Error('This dialog is no question.');
    return client.answerQuestions(session.id, dialog, answer.replies);
  }

  const listDialogs = (family: OpenCodeSession[]) =>
    family.flatMap((session) => [...session.dialogs.values()].map((dialog) => ({session, dialog})));

  return {
    /** The requests of a session and its subagents, the oldest first. */
    list: (family: OpenCodeSession[]) =>
      listDialogs(family)
        .map(({session, dialog}) => toRequest(session, dialog))
        .toSorted((a, b) => a.openedAtMs - b.openedAtMs),
    /** Does nothing if the request has closed or was replaced. */
    async answer(family: OpenCodeSession[], requestId: string, answer: Answer): Promise<void> {
      for (const {session, dialog} of listDialogs(family)) {
        const shown = requests.get(dialog);
        if (shown?.request.id === requestId) await give(session, dialog, shown, answer);
      }
    },
    /** One denial can close several dialogs, so OpenCode may refuse the later ones. */
    denyAll: (family: OpenCodeSession[]) =>
      Promise.allSettled(listDialogs(family).map(({session, dialog}) => deny(session, dialog))),
  };
}

function stampFiles(call: ToolCall | undefined, project: string): string {
  const stamps = (call ? listWrittenFiles(call) : []).map((file) => {
    const stats = bestEffort(() => fs.statSync(resolvePath(file, {project, cwd: project}).target));
    return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  });
  return stamps.join();
}
