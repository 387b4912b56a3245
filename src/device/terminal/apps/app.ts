import type {Alert} from '../../../core/alert.ts';
import type {TerminalEnv} from '../../../core/terminal-location.ts';
import type {Run} from '../../../system/run.ts';
import type {TintTarget} from '../tint/targets.ts';
import type {TerminalProcess} from '../process.ts';

/** What one terminal application can do. Each has an entry in `registry.ts`. */
export interface TerminalApp {
  name: string;
  matches(env: TerminalEnv): boolean;
  /** On macOS, a terminal with another bundle id is only built on this one, and must not get its scripts. */
  bundleId?: string;
  /** On Linux, matches the file name of its program or of a library. Any other program only has its variables. */
  file?: RegExp;
  /** A window holds one terminal, so the right window is the right pane. */
  tabless?: boolean;
  /** The terminal is part of an editor, so with its window in front the user may be looking at something else. */
  embedded?: boolean;
  tabs?: Tabs;
  /** Raises the window that has this folder open. */
  raiseFolder?(terminal: TerminalProcess, folder: string): Promise<boolean>;
  /** The escape sequence that makes it show a notification. */
  notification?(alert: Alert): string;
  /** What can take a state's colour. */
  tintTargets?(terminal: TerminalProcess & {tty: string}): TintTarget[];
}

/** Remote control of a terminal's tabs and panes. */
export interface Tabs {
  /** Whether the terminal's pane is the application's current one; null when it did not say. */
  isSelected(terminal: TerminalProcess, cachedRun: Run): Promise<boolean | null>;
  /** Makes the terminal's pane the current one. False when that failed. */
  select(terminal: TerminalProcess): Promise<boolean>;
  /** Selecting raises the window too. */
  raises: boolean;
  /** Being selected means having the keyboard, so no desktop has to confirm it. */
  provesFocus?: boolean;
  /** The id of the current pane, for a terminal that does not tell it to the programs inside. */
  identify?(cachedRun: Run): Promise<string | undefined>;
  /** Makes the system ask the user to allow this control, and waits that long for the answer. Rejects when it is refused. */
  requestPermission?(timeoutMs: number): Promise<void>;
  /** What the user can do when `select` fails. */
  remedy: string;
}
