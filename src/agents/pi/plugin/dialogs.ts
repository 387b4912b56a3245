// Follows and answers the dialogs of other extensions. Pi has no API for that, but all extensions share one `ui` object,
// whose functions we wrap. Pi's own dialog always opens, and whichever answer comes first counts.
import {bestEffort} from '../../../core/errors.ts';
import {isObject} from '../../../core/json.ts';
import type {AgentRequest, Answer} from '../../../core/request.ts';
import {commandContext} from '../../shared/command-context.ts';
import {isOutdated, withChangedWarning} from '../../shared/outdated-context.ts';
import {createRequest, type Description} from '../../shared/payload.ts';
import {guard} from '../../shared/plugin/guard.ts';
import type {DialogKind, Events, Ui} from './api.ts';
import {type Dialog, removeColors} from './describe.ts';

const KINDS: DialogKind[] = ['confirm', 'select', 'input', 'editor', 'custom'];
/** These take `{signal}` as their third argument. Aborting that signal closes the dialog. */
const CLOSABLE_KINDS = new Set<DialogKind>(['confirm', 'select', 'input']);

interface OpenDialog {
  dialog: Dialog;
  /** Undefined for a dialog that needs no alert, such as one that the user opened between turns. */
  request: AgentRequest | undefined;
  closer?: AbortController;
  /** What the dialog's caller gets, after an answer from bellboard. */
  result?: {value: unknown};
}

/** `describe` gives undefined for a dialog that is no need. `onChange` is called when one opens or closes. */
export function trackDialogs(
  cwd: string,
  describe: (dialog: Dialog) => Description | undefined,
  onChange: () => void,
) {
  const open = new Set<OpenDialog>();
  /** A dialog that Pi announced, and that did not pass through our wrappers. */
  let announced: OpenDialog | undefined;

  function add(dialog: Dialog, closer?: AbortController): OpenDialog {
    const description = dialog.isPassive ? undefined : describe(dialog);
    const isAnswerable = closer && (dialog.kind === 'confirm' || !!dialog.options?.length);
    const request: AgentRequest | undefined = description && {
      ...createRequest(description, crypto.randomUUID(), Date.now()),
      ...(isAnswerable ? {status: 'open'} : {whyNot: "Only Pi's terminal can answer this kind of dialog."}),
    };
    const added = {dialog, request, closer};
    open.add(added);
    onChange();
    return added;
  }

  const close = guard((closed: OpenDialog | undefined) => closed && open.delete(closed) && onChange());

  function wrap(ui: Ui, kind: DialogKind): void {
    const original = ui[kind];
    ui[kind] = async (...args) => {
      const call = bestEffort(() => {
        const {dialog, closer, forwarded} = readCall(kind, args);
        return {added: add(dialog, closer), forwarded};
      });
      try {
        const typed = await original.apply(ui, call?.forwarded ?? args);
        return call?.added.result ? call.added.result.value : typed;
      } finally {
        close(call?.added);
      }
    };
  }

  /** A link in a command's path can change while the request waits. A new id keeps the old answer from allowing it. */
  function replaceIfOutdated(found: OpenDialog): boolean {
    const {request} = found;
    if (request?.body.type !== 'command') return false;
    const current = commandContext(request.body.command, {project: cwd, cwd});
    if (!isOutdated(request.context, current)) return false;
    found.request = {...request, id: crypto.randomUUID(), context: withChangedWarning(current)};
    return true;
  }

  async function answer(requestId: string, given: Answer): Promise<void> {
    const found = [...open].find(({request}) => request?.id === requestId);
    if (!found?.closer) throw new Error('The dialog has closed.');
    if (given.decision === 'allow' && replaceIfOutdated(found)) return onChange();
    found.result = {value: toResult(found.dialog, given)};
    found.closer.abort();
    await new Promise((resolve) => setTimeout(resolve));
    if (!open.has(found)) return;
    // Another extension's wrapper has dropped the signal. The user's answer in the terminal must not be replaced by ours.
    found.result = undefined;
    throw new Error('The dialog did not close.');
  }

  const listNeeds = () => [...open].filter(({request}) => request);

  return {
    answer,
    wrap(ui: Ui): void {
      for (const kind of KINDS) if (typeof ui[kind] === 'function') bestEffort(() => wrap(ui, kind));
    },
    onPromptStart({kind, title = ''}: Events['ui_prompt_start']): void {
      if (open.size === 0) announced = add({kind, title});
    },
    onPromptEnd: () => close(announced),
    listRequests: () => listNeeds().flatMap(({request}) => request ?? []),
    canDismiss: () => listNeeds().every(({closer}) => closer),
    /** Closes the dialogs as Esc does. */
    dismiss(): void {
      for (const {closer} of listNeeds()) closer?.abort();
    },
  };
}

/** The dialog that these arguments open, and the arguments with a signal of ours added to the caller's own. */
function readCall(
  kind: DialogKind,
  args: unknown[],
): {dialog: Dialog; closer?: AbortController; forwarded: unknown[]} {
  const [title, second, third] = args;
  const dialog: Dialog = {kind, title: typeof title === 'string' ? title : ''};
  if (kind === 'confirm' && typeof second === 'string') dialog.message = second;
  if (kind === 'select' && Array.isArray(second) && second.every((option) => typeof option === 'string'))
    dialog.options = [...second];
  if (kind === 'custom' && isObject(second) && second.overlay && isObject(second.overlayOptions))
    dialog.isPassive = second.overlayOptions.nonCapturing === true;
  if (!CLOSABLE_KINDS.has(kind)) return {dialog, forwarded: args};
  const closer = new AbortController();
  const options = isObject(third) ? third : {};
  const signal = options.signal
    ? AbortSignal.any([options.signal as AbortSignal, closer.signal])
    : closer.signal;
  return {dialog, closer, forwarded: [title, second, {...options, signal}, ...args.slice(3)]};
}

/** What the dialog gives its caller for this answer. A `select` that is denied gives "No", or else what Esc gives. */
function toResult({kind, options = []}: Dialog, answer: Answer): unknown {
  if (kind === 'confirm') return answer.decision === 'allow';
  if (answer.decision === 'deny') return options.join('\n') === 'Yes\nNo' ? 'No' : undefined;
  const label = answer.decision === 'allow' ? 'Yes' : answer.replies[0]?.[0];
  const chosen = new Set(options.filter((option) => removeColors(option) === label));
  if (chosen.size !== 1) throw new Error('The answer does not name one of the choices.');
  return [...chosen][0];
}
