import {Lexer, type MarkedToken, type Token, Tokenizer, type Tokens} from 'marked';
import {fit, gap, join, lineWidth, type ScreenLine, type Span, span} from '../../core/terminal-text/line.ts';
import {prefixLines, toVisibleText, wrapSpans} from './wrap-spans.ts';

/** A longer text is shown as it was written. */
const MAX_PARSED_LENGTH = 110_000;
/** The lexer's time grows with a paragraph's length times its number of marks. Past this total, marks stay as text. */
const MAX_INLINE_WORK = 2_000_000;
/** Nested lists and quotes stop being indented at this width. */
const MIN_NESTED_WIDTH = 10;
const MIN_COLUMN_WIDTH = 8;
/** The lexer reads a text once more for each level of nesting. */
const DEEP_NESTING =
  /^(?:[ \t]{0,8}(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){12}|^[ \t]{80,}(?:[-*+]|\d+[.)])[ \t]/m;

/** What this layout adds to a text. */
const OWN_GLYPHS = '•│─┼';

class PlainDefinitionTokenizer extends Tokenizer {
  /** A link definition would not be shown, so it is read as an ordinary paragraph. */
  override def(): undefined {
    return undefined;
  }
}

class BoundedLexer extends Lexer {
  #workLeft = MAX_INLINE_WORK;

  override inlineTokens(text: string, tokens: Token[] = []): Token[] {
    // A long word counts too, since each of its letters may start an address.
    const work = text.length * (text.match(/[*_~`[<\\]|\S{200}/g)?.length ?? 0);
    if (work <= this.#workLeft) {
      this.#workLeft -= work;
      return super.inlineTokens(text, tokens);
    }
    tokens.push({type: 'text', raw: text, text});
    return tokens;
  }
}

/**
 * Untrusted Markdown as lines of at most `width` cells. It hides only the marks themselves: HTML, comments and the
 * targets of links are shown as text, because a person may approve a plan by what is on screen.
 */
export function layoutMarkdown(text: string, width: number): ScreenLine[] {
  const asWritten = () => wrapSpans([span(text)], width);
  if (text.length > MAX_PARSED_LENGTH || width < MIN_NESTED_WIDTH || DEEP_NESTING.test(text))
    return asWritten();
  try {
    const tokens = new BoundedLexer({gfm: true, tokenizer: new PlainDefinitionTokenizer()}).lex(text);
    const lines = layoutBlocks(tokens, width);
    // The lexer drops some text, such as a table's surplus cells.
    const shown = lines.map((line) => line.map((piece) => piece.text).join('')).join('\n');
    return countLetters(shown) < countLetters(toVisibleText(text)) ? asWritten() : lines;
  } catch {
    // The lexer throws on some input that it cannot read.
    return asWritten();
  }
}

function countLetters(text: string): number {
  let count = 0;
  // A loop is several times quicker here than a regular expression. Any character outside ASCII counts as a letter.
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const lowerCase = code | 0x20;
    const isLetter =
      code > 0x7f ? !OWN_GLYPHS.includes(text.charAt(index)) : lowerCase >= 0x61 && lowerCase <= 0x7a;
    if (isLetter || (code >= 0x30 && code <= 0x39)) count++;
  }
  return count;
}

/** The blocks of a list item with no blank lines in it are not `isSpaced`. */
function layoutBlocks(tokens: Token[], width: number, isSpaced = true): ScreenLine[] {
  const blocks = tokens
    .map((token) => layoutBlock(token as MarkedToken, width))
    .filter(({length}) => length > 0);
  return blocks.flatMap((lines, index) => (index > 0 && isSpaced ? [[], ...lines] : lines));
}

function layoutBlock(token: MarkedToken, width: number): ScreenLine[] {
  const asWritten = () => wrapSpans([span(token.raw.trimEnd())], width);
  switch (token.type) {
    case 'space':
    case 'checkbox':
      return [];
    case 'heading':
      return wrapSpans(toSpans(token.tokens, span('', token.depth <= 2 ? 'accent' : 'plain', true)), width);
    case 'paragraph':
    case 'text':
      return wrapSpans(toSpans(token.tokens ?? [token]), width);
    case 'code': {
      const label = token.lang ? wrapSpans([span(token.lang, 'faint')], width - 2) : [];
      return prefixLines([...label, ...wrapSpans([span(token.text, 'accent')], width - 2)], gap(2));
    }
    case 'blockquote':
      if (width < MIN_NESTED_WIDTH) return asWritten();
      return prefixLines(layoutBlocks(token.tokens, width - 2), span('│ ', 'faint'));
    case 'list':
      return token.items.flatMap((item, index) => [
        ...(token.loose && index > 0 ? [[]] : []),
        ...layoutListItem(item, width),
      ]);
    case 'table':
      return layoutTable(token, width);
    case 'hr':
      return [[span('─'.repeat(width), 'faint')]];
    default:
      return asWritten();
  }
}

function layoutListItem({raw, task, tokens, loose}: Tokens.ListItem, width: number): ScreenLine[] {
  const number = /^\s*(\d+[.)])/.exec(raw)?.[1];
  const checkbox = task ? /\[[ xX]\]/.exec(raw)?.[0] : undefined;
  const marker = `${[number, checkbox].filter(Boolean).join(' ') || '•'} `;
  if (width - marker.length < MIN_NESTED_WIDTH) return wrapSpans([span(raw.trimEnd())], width);
  const lines = layoutBlocks(tokens, width - marker.length, loose);
  return prefixLines(lines.length > 0 ? lines : [[]], span(marker, 'faint'), gap(marker.length));
}

function toSpans(tokens: Token[], style: Span = span('')): Span[] {
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case 'strong':
      case 'em':
        // In an agent's text, `__init__` is nearly always a name.
        if (token.raw.startsWith('__')) return [{...style, text: token.raw}];
        return toSpans(token.tokens, {...style, bold: true});
      case 'codespan':
        return [{...style, role: 'accent', text: token.text}];
      case 'link': {
        const target = token.raw.startsWith('[') && [token.href, token.title].filter(Boolean).join(' ');
        if (!target) return [{...style, text: token.raw}];
        return [...toSpans(token.tokens, style), span(` (${target})`, 'faint')];
      }
      case 'escape':
        return [{...style, text: token.text}];
      case 'br':
        return [{...style, text: '\n'}];
      case 'checkbox':
        return [];
      default:
        return [{...style, text: token.raw}];
    }
  });
}

/** Wide cells are wrapped. Where the columns do not fit at all, each row becomes a list of "heading: value". */
function layoutTable({header, rows, align}: Tokens.Table, width: number): ScreenLine[] {
  const headings = header.map(({tokens}) => toSpans(tokens, span('', 'plain', true)));
  const body = rows.map((row) => row.map(({tokens}) => toSpans(tokens)));
  const measure = (cell: Span[] = []) => lineWidth(cell.map((piece) => span(toVisibleText(piece.text))));
  const wanted = headings.map((heading, column) =>
    body.reduce((widest, row) => Math.max(widest, measure(row[column])), Math.max(2, measure(heading))),
  );
  const widths = narrowColumns(wanted, width - 3 * (wanted.length - 1));
  if (!widths) {
    const toLines = (row: Span[][]) =>
      headings.flatMap((heading, column) =>
        wrapSpans([...heading, span(': '), ...(row[column] ?? [])], width),
      );
    return (body.length > 0 ? body : [[]]).flatMap((row, index) => [
      ...(index > 0 ? [[]] : []),
      ...toLines(row),
    ]);
  }
  const layoutRow = (row: Span[][]): ScreenLine[] => {
    const cells = widths.map((cellWidth, column) => {
      const cell = row[column] ?? [];
      // `wrapSpans` may count a character as wider than it is, so a cell that fits is not wrapped.
      return wrapSpans(cell, measure(cell) <= cellWidth ? Infinity : cellWidth);
    });
    return Array.from({length: Math.max(...cells.map(({length}) => length))}, (_, index) => {
      const parts = widths.map((cellWidth, column) =>
        fit(cells[column]?.[index] ?? [], cellWidth, align[column] === 'right' ? 'right' : 'left'),
      );
      return join(parts, span(' │ ', 'faint'));
    });
  };
  const rule = [span(widths.map((cellWidth) => '─'.repeat(cellWidth)).join('─┼─'), 'faint')];
  return [...layoutRow(headings), rule, ...body.flatMap(layoutRow)];
}

/** The widths, with the widest columns narrowed until their sum fits. Undefined when they would get too narrow. */
function narrowColumns(wanted: number[], room: number): number[] | undefined {
  for (let limit = room; limit >= MIN_COLUMN_WIDTH; limit--) {
    const widths = wanted.map((width) => Math.min(width, limit));
    if (widths.reduce((sum, width) => sum + width, 0) <= room) return widths;
  }
  return undefined;
}
