// What every agent's conversation reader needs: the items, and the limits on how much is read.
import type {Conversation, ConversationItem, FileChange} from '../../core/conversation.ts';
import {SIZE_LIMITS} from '../../core/size-limits.ts';
import {cleanLine, countLineBreaks} from '../../core/text.ts';

/** A longer line is not parsed, and shows as a note. */
export const MAX_PARSED_BYTES = 16 * 1024 * 1024;
const MAX_MESSAGE_LENGTH = 100_000;
const MAX_PROMPT_LENGTH = 4000;
const MAX_TURNS = 200;

/** How much is read for each turn that was asked for. A longer turn counts as several, so its end shows at once. */
const PER_TURN = {bytes: 2 * 1024 * 1024, items: 100, characters: 20_000};

export function createNote(text: string, isError = false): ConversationItem {
  return {kind: 'note', text: cleanLine(text, 1000), isError};
}

export const NOTES = {
  interrupted: 'Interrupted',
  compacted: 'The conversation was compacted',
  tooLarge: 'An entry is too large to show',
};

/** A prompt or a message, or nothing if the text is blank. A text over the limit loses its middle. */
export function createTextItems(kind: 'prompt' | 'message', text: string): ConversationItem[] {
  const maxLength = kind === 'prompt' ? MAX_PROMPT_LENGTH : MAX_MESSAGE_LENGTH;
  if (!/\S/.test(text)) return [];
  if (text.length <= maxLength) return [{kind, text}];
  const notice = `\n\n… ${text.length - maxLength} characters are left out …\n\n`;
  const shortened = text.slice(0, maxLength / 2) + notice + text.slice(-maxLength / 2);
  // A slice keeps its whole source in memory, and a copy does not.
  return [{kind, text: Buffer.from(shortened).toString()}];
}

/** The number of lines in a file with this content. */
export function countFileLines(content: string): number {
  return countLineBreaks(content) + (content === '' || content.endsWith('\n') ? 0 : 1);
}

/** The lines that a diff's hunks add and remove. */
export function countDiffLines(lines: string[]): Omit<FileChange, 'path'> {
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  return {added: count('+'), removed: count('-')};
}

/** The path as one clean line, relative to `cwd` if the file is inside it. */
export function shortenPath(file: string, cwd: string): string {
  const isInside = cwd !== '' && file.startsWith(cwd) && /[\\/]/.test(file.charAt(cwd.length));
  return cleanLine(isInside ? file.slice(cwd.length + 1) : file);
}

/** Collects the last turns of a conversation from its items, which arrive the newest first. */
export class TurnCollector {
  readonly #turnCount: number;
  readonly #items: ConversationItem[] = [];
  #prompts = 0;
  #characters = 0;
  #hasEarlier = false;

  constructor(turnCount: number) {
    this.#turnCount = Math.min(MAX_TURNS, Math.max(1, turnCount));
  }

  /** Whether this many bytes are all that may be read for these turns. */
  isOverBudget(bytes: number): boolean {
    return bytes > this.#turnCount * PER_TURN.bytes;
  }

  /**
   * Adds the items of one line, which ends `bytesRead` from the end of the transcript. Gives false, and adds nothing,
   * when there is enough.
   */
  add(items: ConversationItem[], bytesRead: number): boolean {
    const isFull =
      this.#prompts >= this.#turnCount ||
      this.#items.length >= this.#turnCount * PER_TURN.items ||
      this.#characters >= this.#turnCount * PER_TURN.characters;
    // One huge line at the end must not leave the conversation empty.
    const mayGoOn = this.#items.length === 0 && bytesRead <= SIZE_LIMITS.transcriptLineBytes;
    this.#hasEarlier = (isFull && items.length > 0) || (this.isOverBudget(bytesRead) && !mayGoOn);
    if (this.#hasEarlier) return false;
    for (const item of items.toReversed()) {
      this.#items.push(item);
      if (item.kind === 'prompt') this.#prompts++;
      if (item.kind !== 'tool') this.#characters += item.text.length;
    }
    return true;
  }

  toConversation(): Conversation {
    const items = this.#items.toReversed();
    if (!this.#hasEarlier || this.#turnCount < MAX_TURNS) return {items, hasEarlier: this.#hasEarlier};
    return {items: [createNote('Earlier turns are only in the agent itself'), ...items], hasEarlier: false};
  }
}
