import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import {cleanLine} from '../../../core/text.ts';
import {listPatchedFiles} from '../requests/describe.ts';

const WANTED =
  /"type":"(?:task_started|task_complete|turn_aborted|turn_context|thread_settings_applied|item_completed|token_count|(?:function|custom_tool)_call(?:_output)?)"/;

const SHELL_TOOLS = ['exec', 'exec_command', 'shell', 'shell_command'];

const lineSchema = z.lazy(() => {
  const text = z.nullish(z.string());
  const count = z.nullish(z.number());
  const item = z.object({
    type: z.string(),
    id: text,
    status: text,
    command: z.catch(z.nullish(z.array(z.string())), undefined),
    exit_code: count,
    source: z.catch(text, undefined),
    text: z.catch(text, undefined),
    content: z.catch(z.nullish(z.array(z.object({type: z.string(), text}))), undefined),
    review_output: z.catch(z.nullish(z.object({overall_explanation: text})), undefined),
    changes: z.catch(z.nullish(z.record(z.string(), z.unknown())), undefined),
  });
  const window = z.nullish(z.object({used_percent: z.number(), resets_at: count}));
  const fileSystem = z.object({type: text, entries: z.nullish(z.array(z.object({access: text})))});
  const settings = z.object({
    approvals_reviewer: text,
    permission_profile: z.catch(
      z.nullish(z.object({type: text, file_system: z.nullish(fileSystem)})),
      undefined,
    ),
    collaboration_mode: z.catch(z.nullish(z.object({mode: text})), undefined),
  });
  const payload = z.object({
    ...settings.shape,
    thread_settings: z.catch(z.nullish(settings), undefined),
    type: text,
    turn_id: text,
    root_turn_id: text,
    model: text,
    collaboration_mode_kind: text,
    last_agent_message: text,
    duration_ms: count,
    reason: z.catch(text, undefined),
    error: z.nullish(z.object({message: z.string(), codex_error_info: z.optional(z.unknown())})),
    info: z.nullish(
      z.object({last_token_usage: z.object({total_tokens: z.number()}), model_context_window: count}),
    ),
    rate_limits: z.catch(z.nullish(z.object({primary: window, secondary: window})), undefined),
    item: z.optional(item),
    name: text,
    namespace: z.catch(text, undefined),
    call_id: text,
    arguments: text,
    input: text,
  });
  return z.object({timestamp: z.string(), type: z.string(), payload});
});

const inputSchema = z.lazy(() => z.record(z.string(), z.unknown()));

export type RolloutLine = z.infer<typeof lineSchema>['payload'] & {type: string; atMs: number};

export type RolloutItem = NonNullable<RolloutLine['item']>;

/** The text of a message or a plan. A part such as an image is named in brackets. */
export function readItemText({text, content}: RolloutItem): string {
  return text ?? (content ?? []).map((part) => part.text ?? `[${part.type}]`).join('\n');
}

/** A rollout line that affects the state. Other lines are skipped without being decoded. */
export function parseRolloutLine(bytes: Buffer): RolloutLine | undefined {
  if (!WANTED.test(bytes.toString('latin1', 0, 200))) return undefined;
  const line = parseJson(bytes.toString(), lineSchema);
  const atMs = Date.parse(line?.timestamp ?? '');
  if (!line || !atMs) return undefined;
  const {payload} = line;
  // A queued `/compact` can replace a failing turn before Codex has written its error. Esc has another reason.
  if (payload.type === 'turn_aborted' && payload.reason === 'replaced') {
    const error = {message: 'The turn ended early, and Codex recorded no reason.'};
    return {...payload, type: 'task_complete', error, atMs};
  }
  return {...payload, type: payload.type ?? line.type, atMs};
}

/** The arguments of a `function_call`. */
export function parseArguments(line: RolloutLine): Record<string, unknown> {
  return parseJson(line.arguments ?? '', inputSchema) ?? {};
}

/** What a call does, for the row. Current models wrap their calls in JavaScript, of which this names the first. */
export function describeActivity(line: RolloutLine): {tool: string; detail: string} {
  const source = (line.input ?? line.arguments ?? '').slice(0, 4000);
  const tool = (line.name === 'exec' && /tools\.(\w+)\(/.exec(source)?.[1]) || (line.name ?? '');
  if (tool === 'apply_patch')
    return {tool: 'Patch', detail: listPatchedFiles(source.replaceAll('\\n', '\n'))};
  const command = /\b(?:cmd|command)"?\s*:\s*(["'`])((?:\\.|(?!\1)[^\\])*)/.exec(source)?.[2];
  if (command === undefined) return {tool: cleanLine(tool, 80), detail: ''};
  // Other tools, such as an MCP server's, can have an argument named `command` too.
  const isShell = SHELL_TOOLS.includes(tool) && !line.namespace?.startsWith('mcp__');
  return {
    tool: isShell ? 'Bash' : cleanLine(tool, 80),
    detail: cleanLine(command.replace(/\\(.)/g, (_, next: string) => ('nt'.includes(next) ? ' ' : next))),
  };
}
