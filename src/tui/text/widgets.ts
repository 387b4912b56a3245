import type {ColorRole} from '../../core/terminal-text/theme.ts';
import {wrap} from '../../core/terminal-text/width.ts';
import {clip, gap, type ScreenLine, lineWidth, span} from '../../core/terminal-text/line.ts';

/** A bar such as ▰▰▱▱▱ for a share from 0 to 1. It is coloured only when nearly full. */
export function progressBar(share: number, cells = 5): ScreenLine {
  const filled = Math.min(cells, Math.max(share > 0 ? 1 : 0, Math.round(share * cells)));
  return [span('▰'.repeat(filled), roleForShare(share)), span('▱'.repeat(cells - filled), 'faint')];
}

export function roleForShare(share: number): ColorRole {
  if (share >= 0.9) return 'danger';
  return share >= 0.75 ? 'attention' : 'plain';
}

/** A horizontal rule, with a title set into it. */
export function rule(title: ScreenLine, width: number): ScreenLine {
  const start = title.length > 0 ? [span('── ', 'faint'), ...clip(title, width - 6), gap(1)] : [];
  return [...start, span('─'.repeat(Math.max(0, width - lineWidth(start))), 'faint')];
}

export function paragraph(text: string, width: number, role: ColorRole = 'plain'): ScreenLine[] {
  return wrap(text, width).map((part) => [span(part, role)]);
}

export function indent(lines: ScreenLine[], width: number): ScreenLine[] {
  return lines.map((line) => [gap(width), ...line]);
}
