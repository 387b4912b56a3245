import * as z from 'zod/mini';

// These schemas are lazy, since hooks load this file and mostly need none of them.

const question = z.lazy(() =>
  z.object({
    text: z.string(),
    header: z.string(),
    options: z.array(z.object({label: z.string(), description: z.string()})),
    multiple: z.boolean(),
    /** The agent takes only the options, and no text of the user's own. */
    isChoiceOnly: z.optional(z.boolean()),
  }),
);

/** What is asked, exactly as the agent gave it: pass its text through `reveal` before anyone sees it. */
const bodySchema = z.lazy(() =>
  z.discriminatedUnion('type', [
    z.object({type: z.literal('command'), command: z.string()}),
    z.object({
      type: z.literal('edit'),
      path: z.string(),
      edits: z.array(z.object({before: z.string(), after: z.string()})),
    }),
    z.object({type: z.literal('patch'), patch: z.string()}),
    z.object({type: z.literal('file'), path: z.string(), content: z.string()}),
    z.object({type: z.literal('plan'), plan: z.string()}),
    z.object({type: z.literal('questions'), questions: z.array(question)}),
    // Any other tool: all of its input is in `fields`.
    z.object({type: z.literal('input')}),
    // Strict privacy, or the agent did not say.
    z.object({type: z.literal('hidden')}),
  ]),
);

/** Consecutive lines of a diff that are all removed, all added or all unchanged. `…` stands for lines left out. */
const diffPart = z.lazy(() =>
  z.object({
    sign: z.enum(['-', '+', ' ', '…']),
    /** The number of its first line: in the old file if it is removed, and else in the new one. Null if unknown. */
    line: z.nullable(z.int()),
    /** Without a final line break. */
    text: z.string(),
  }),
);

/** What the tool's input does not say, as found on the agent's machine when the request opened. As raw as the body. */
const contextSchema = z.lazy(() =>
  z.object({
    /** `flag` is a word or two for a row or a banner, and `text` is a sentence. */
    warnings: z.array(z.object({flag: z.string(), text: z.string()})),
    /** Sentences that follow the body, and raise no flag. */
    notes: z.optional(z.array(z.string())),
    /** The body's path, relative to the project if it is inside it. */
    path: z.optional(z.string()),
    /** The body's changes, compared with the files as they are. If present, they are shown in place of the body. */
    files: z.optional(z.array(z.object({title: z.string(), diff: z.array(diffPart)}))),
    /** The names of the `fields` that this context already shows in its own way. */
    replacesFields: z.optional(z.array(z.string())),
    /** For a plan: the mode in which the session continues after a plain approval. */
    mode: z.optional(z.string()),
  }),
);

/** One part of what "always" would grant, in plain words. */
const offer = z.lazy(() => z.object({kind: z.enum(['rule', 'folder', 'mode']), text: z.string()}));

/** A permission, question or plan that waits for a person, in terms that no longer depend on the agent. */
export const requestSchema = z.lazy(() =>
  z.object({
    /** Random, and safe as a file name. */
    id: z.string().check(z.regex(/^[\w-]{1,120}$/)),
    kind: z.enum(['permission', 'question', 'plan']),
    tool: z.string(),
    /** One clean line. */
    summary: z.string(),
    body: bodySchema,
    /** The rest of the tool's input, as raw as the body. Whoever allows must be able to read these too. */
    fields: z.array(z.object({name: z.string(), value: z.string()})),
    context: z.optional(contextSchema),
    offers: z.array(offer),
    /** The type of the subagent that asks. */
    subagent: z.nullable(z.string()),
    openedAtMs: z.number(),
    /** Whether a denial can carry a message to the agent. */
    takesMessage: z.boolean(),
    /** What a denial does besides refusing this request, such as ending the turn. It holds no conversation text. */
    denialNote: z.optional(z.string()),
    /**
     * `open`: bellboard can answer it. `sent`: an answer is on its way. `unconfirmed`: the agent has not acted on
     * the answer, so it needs a person again. `terminal-only`: only the agent's own dialog can answer it.
     */
    status: z.enum(['open', 'sent', 'unconfirmed', 'terminal-only']),
    /** Why it takes no answer, as a sentence. */
    whyNot: z.nullable(z.string()),
  }),
);

export const answerSchema = z.lazy(() =>
  z.discriminatedUnion('decision', [
    // `offers` are indexes into the request's offers.
    z.object({decision: z.literal('allow'), offers: z.optional(z.array(z.int()))}),
    z.object({decision: z.literal('deny'), message: z.optional(z.string())}),
    // One list for each question, in order: the chosen labels, or the typed text.
    z.object({decision: z.literal('reply'), replies: z.array(z.array(z.string()))}),
  ]),
);

export type AgentRequest = z.infer<typeof requestSchema>;
export type RequestBody = z.infer<typeof bodySchema>;
export type RequestContext = z.infer<typeof contextSchema>;
export type RequestWarning = RequestContext['warnings'][number];
export type DiffPart = z.infer<typeof diffPart>;
export type Question = z.infer<typeof question>;
export type Offer = z.infer<typeof offer>;
export type Answer = z.infer<typeof answerSchema>;

/** Whether this answer makes sense for this request. One that does not must decide nothing. */
export function answerFits({body, offers}: Pick<AgentRequest, 'body' | 'offers'>, answer: Answer): boolean {
  if (body.type === 'hidden') return false;
  switch (answer.decision) {
    case 'deny':
      return true;
    case 'allow': {
      const taken = [...new Set(answer.offers)].map((index) => offers[index]);
      const modes = taken.filter((each) => each?.kind === 'mode');
      return body.type !== 'questions' && !taken.includes(undefined) && modes.length <= 1;
    }
    case 'reply':
      return (
        body.type === 'questions' &&
        answer.replies.length === body.questions.length &&
        body.questions.every((each, index) => takesReply(each, answer.replies[index] ?? []))
      );
  }
}

function takesReply({options, isChoiceOnly}: Question, reply: string[]): boolean {
  return !isChoiceOnly || reply.every((text) => options.some(({label}) => label === text));
}

/** The status as the two flags that `status --json` and `stream` give beside it. */
export function statusFlags({status}: Pick<AgentRequest, 'status'>): {answerable: boolean; sent: boolean} {
  return {answerable: status === 'open', sent: status === 'sent'};
}

/** The fields that a reader needs beside the body and the context. */
export function fieldsToShow({fields, context}: AgentRequest): AgentRequest['fields'] {
  return fields.filter(({name}) => !context?.replacesFields?.includes(name));
}

/** The request with no conversation text, for strict privacy. */
export function concealRequest(request: AgentRequest): AgentRequest {
  return {
    ...request,
    summary: '',
    body: {type: 'hidden'},
    fields: [],
    context: undefined,
    offers: [],
    status: request.status === 'open' ? 'terminal-only' : request.status,
    whyNot: 'Strict privacy hides requests, so they are answered in the terminal.',
  };
}
