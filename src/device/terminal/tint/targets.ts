import * as z from 'zod/mini';
import {run} from '../../../system/run.ts';
import {osc, writeToTty} from '../tty.ts';

export const strokeSchema = z.union([
  z.object({tty: z.string(), text: z.string()}),
  z.object({program: z.string(), args: z.array(z.string())}),
]);

/** One change of colour, as data, so that a later process can undo what this one did. */
export type Stroke = z.infer<typeof strokeSchema>;

/** A state's colour as `#rrggbb`: in full for a tab, and faint for behind text. */
export interface Shade {
  full: string;
  faint: string;
}

/** Something that can take a colour: a tab, a background, a tmux pane. */
export interface Coat {
  /** Sessions that share a surface give the same key. */
  key: string;
  paint(shade: Shade): Stroke;
  /** What brings back the colour that it has now. Rejects when that cannot be found out. */
  original(): Promise<Stroke>;
}

/** False when the stroke failed. */
export async function applyStroke(stroke: Stroke): Promise<boolean> {
  return 'tty' in stroke ? writeToTty(stroke.tty, stroke.text) : (await run(stroke.program, stroke.args)).ok;
}

/** The red, green and blue of `#rrggbb`, each from 0 to 255. */
export function channelsOf(color: string): number[] {
  return [...Buffer.from(color.slice(1), 'hex')];
}

/** `#rrggbb` as escape sequences spell it. */
export function xColor(color: string): string {
  return `rgb:${color.slice(1, 3)}/${color.slice(3, 5)}/${color.slice(5)}`;
}

/** A coat that escape sequences set and reset. */
export function escapeCoat(tty: string, paint: (shade: Shade) => string[], reset: string): Coat {
  return {
    key: tty,
    paint: (shade) => ({tty, text: paint(shade).map(osc).join('')}),
    original: async () => ({tty, text: osc(reset)}),
  };
}

/** The background, the way that xterm sets it. */
export function backgroundCoats({tty}: {tty: string}): Coat[] {
  return [escapeCoat(tty, ({faint}) => [`11;${xColor(faint)}`], '111')];
}
