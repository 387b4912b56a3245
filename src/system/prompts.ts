// How setup, uninstall, doctor, config and log talk to the user.
import os from 'node:os';
import path from 'node:path';
import {createInterface} from 'node:readline';
import type {Check} from '../core/check.ts';
import {reveal} from '../core/text.ts';
import {widthOf, wrap} from '../core/terminal-text/width.ts';
import {gap, type ScreenLine, lineWidth, paint, span} from '../core/terminal-text/line.ts';
import {paletteOf, type ColorRole} from '../core/terminal-text/theme.ts';

const MAX_WIDTH = 100;

const MARKS = {ok: span('✓', 'good'), warning: span('!', 'attention'), fault: span('✗', 'danger')};

export const isInteractive = (): boolean => !!process.stdin.isTTY && !!process.stdout.isTTY;

/** Writes the home folder as `~`. */
export const shorten = (text: string): string => text.replaceAll(os.homedir() + path.sep, `~${path.sep}`);

export function print(line: ScreenLine = []): void {
  console.log(paint(line, paletteOf(process.stdout.isTTY, process.env)));
}

/** Prints `text` after `prefix`. In a terminal, wrapped lines are indented to the start of `text`. */
export function say(text: string, role: ColorRole = 'plain', prefix: ScreenLine = []): void {
  const room = Math.min(process.stdout.columns, MAX_WIDTH) - lineWidth(prefix) - 1;
  const clean = reveal(shorten(text));
  const pieces = room >= 20 ? wrap(clean, room) : [clean];
  for (const [index, piece] of pieces.entries())
    print([...(index === 0 ? prefix : [gap(lineWidth(prefix))]), span(piece, role)]);
}

/** Prints a sentence after the mark for its level. */
export function announce(level: Check['level'], text: string): void {
  say(text, 'plain', [MARKS[level], gap(1)]);
}

/** Prints the findings of `doctor`, each with its repair. */
export function printChecks(checks: Check[]): void {
  const width = Math.max(...checks.map(({name}) => widthOf(name))) + 2;
  for (const {name, level, text, repair} of checks) {
    say(text, 'plain', [MARKS[level], gap(1), span(reveal(name), 'strong'), gap(width - widthOf(name))]);
    if (repair) say(repair, 'accent', [gap(width + 2), span('→ ', 'accent')]);
  }
}

/** Asks until it gets yes, no, or Enter for `suggested`. Ctrl-C and Ctrl-D end the program. */
export async function confirm(question: string, suggested: boolean): Promise<boolean> {
  const prompt = `${question} ${suggested ? '[Y/n]' : '[y/N]'} `;
  const lines = createInterface({input: process.stdin, output: process.stdout, prompt});
  lines.prompt();
  try {
    for await (const line of lines) {
      const answer = /^\s*(?:(y|yes)|(n|no)|)\s*$/i.exec(line);
      if (answer) return !!answer[1] || (suggested && !answer[2]);
      lines.prompt();
    }
  } finally {
    lines.close();
  }
  print();
  process.exit(130);
}
