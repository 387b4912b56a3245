import type {Alert} from '../../core/alert.ts';
import type {TerminalEnv} from '../../core/terminal-location.ts';
import type {Run} from '../../system/run.ts';
import type {Coat} from './tint/targets.ts';
import type {TerminalProcess} from './process.ts';

/** What one terminal application can do. Each has a file in `apps/`, and a line in `terminals.ts`. */
export interface TerminalApp {
  name: string;
  matches(env: TerminalEnv): boolean;
  /** A window holds one terminal, so the right window is the right pane. */
  tabless?: boolean;
  /** It is no terminal first: with its window in front, the user may well be looking at something else. */
  embedded?: boolean;
  tabs?: Tabs;
  /** Raises the window that has this folder open. */
  raiseFolder?(seat: TerminalProcess, folder: string): Promise<boolean>;
  /** The escape sequence that makes it show a notification. */
  notification?(alert: Alert): string;
  /** What can take a state's colour. */
  coats?(seat: TerminalProcess & {tty: string}): Coat[];
}

/** Remote control of a terminal's tabs and panes. */
export interface Tabs {
  /** Whether the seat's pane is the application's current one; null when it did not say. */
  isSelected(seat: TerminalProcess, ask: Run): Promise<boolean | null>;
  /** Makes it so. False when that failed. */
  select(seat: TerminalProcess): Promise<boolean>;
  /** Selecting raises the window too. */
  raises: boolean;
  /** Being selected means having the keyboard, so no desktop has to confirm it. */
  provesFocus?: boolean;
  /** The id of the current pane, for a terminal that does not tell it to the programs inside. */
  identify?(ask: Run): Promise<string | undefined>;
  /** What the user can do when `select` fails. */
  remedy: string;
}
