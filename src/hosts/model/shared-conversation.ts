import * as z from 'zod/mini';
import type {ConversationItem, ConversationResult} from '../../core/conversation.ts';
import {cleanLine} from '../../core/text.ts';

/** A quarter of the longest line that a stream may have. */
const MAX_BYTES = 1024 * 1024;
const MAX_ITEMS = 5000;
/** One item then fits in `MAX_BYTES`, even if JSON needs six bytes for each of its characters. */
const MAX_TEXT_LENGTH = 150_000;
const MAX_CHANGES = 200;

const SHORTENED = '\n\n(Shortened. The rest is in the terminal.)';
const TOO_LARGE = 'The earlier part is too large to send to another machine.';

const line = () => z.string().check(z.overwrite((text) => cleanLine(text)));
const text = () => z.string().check(z.overwrite(shorten));
const count = () => z.int().check(z.gte(0));

function shorten(whole: string): string {
  if (whole.length <= MAX_TEXT_LENGTH) return whole;
  return whole.slice(0, MAX_TEXT_LENGTH - SHORTENED.length) + SHORTENED;
}

const itemSchema = z.lazy(() =>
  z.discriminatedUnion('kind', [
    z.object({kind: z.literal('prompt'), text: text()}),
    z.object({kind: z.literal('message'), text: text()}),
    z.object({kind: z.literal('note'), text: line(), isError: z.boolean()}),
    z.object({
      kind: z.literal('tool'),
      tool: line(),
      summary: line(),
      status: z.enum(['started', 'done', 'failed']),
      changes: z
        .array(z.object({path: line(), added: count(), removed: count()}))
        .check(z.overwrite((changes) => changes.slice(0, MAX_CHANGES))),
    }),
  ]),
);

/** A conversation as it crosses to another machine. The items are checked by `fitConversation`. */
export const sharedConversationSchema = z.lazy(() =>
  z.union([z.object({problem: line()}), z.object({items: z.array(z.unknown()), hasEarlier: z.boolean()})]),
);

/**
 * The newest items that fit the limits, checked and cut. Both machines apply this. An item of an unknown shape, which
 * a later release may have added, is left out.
 */
export function fitConversation(shared: z.infer<typeof sharedConversationSchema>): ConversationResult {
  if ('problem' in shared) return shared;
  const items: ConversationItem[] = [];
  let bytes = 0;
  for (const [index, given] of shared.items.toReversed().entries()) {
    const item = z.validate(itemSchema, given) ? itemSchema.parse(given) : undefined;
    bytes += item ? new TextEncoder().encode(JSON.stringify(item)).length : 0;
    if (bytes > MAX_BYTES || index >= MAX_ITEMS) {
      const note: ConversationItem = {kind: 'note', text: TOO_LARGE, isError: false};
      return {items: [note, ...items.toReversed()], hasEarlier: false};
    }
    if (item) items.push(item);
  }
  return {items: items.toReversed(), hasEarlier: shared.hasEarlier};
}
