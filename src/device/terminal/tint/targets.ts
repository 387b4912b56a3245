import * as z from 'zod/mini';
import {run} from '../../../system/run.ts';
import {osc, writeToTty} from '../tty.ts';

export const tintCommandSchema = z.union([
  z.object({tty: z.string(), text: z.string()}),
  z.object({program: z.string(), args: z.array(z.string())}),
]);

/** One change of colour, as data, so that a later process can undo what this one did. */
export type TintCommand = z.infer<typeof tintCommandSchema>;

/** A state's colour as `#rrggbb`: in full for a tab, and faint for behind text. */
export interface TintColors {
  full: string;
  faint: string;
}

/** Something that can take a colour: a tab, a background, a tmux pane. */
export interface TintTarget {
  /** Sessions that share a target give the same key. */
  key: string;
  paint(colors: TintColors): TintCommand;
  /** The command that restores the current colour. Rejects when that cannot be found out. */
  original(): Promise<TintCommand>;
}

/** False when the command failed. */
export async function runTintCommand(command: TintCommand): Promise<boolean> {
  return 'tty' in command
    ? writeToTty(command.tty, command.text)
    : (await run(command.program, command.args)).ok;
}

/** The red, green and blue of `#rrggbb`, each from 0 to 255. */
export function parseRgb(color: string): number[] {
  return [...Buffer.from(color.slice(1), 'hex')];
}

/** `#rrggbb` as escape sequences spell it. */
export function xColor(color: string): string {
  return `rgb:${color.slice(1, 3)}/${color.slice(3, 5)}/${color.slice(5)}`;
}

/** A target that escape sequences set and reset. */
export function escapeTarget(tty: string, paint: (colors: TintColors) => string, reset: string): TintTarget {
  return {
    key: tty,
    paint: (colors) => ({tty, text: paint(colors)}),
    original: async () => ({tty, text: reset}),
  };
}

/** The background, the way that xterm sets it. */
export function backgroundTargets({tty}: {tty: string}): TintTarget[] {
  return [escapeTarget(tty, ({faint}) => osc(`11;${xColor(faint)}`), osc('111'))];
}
