import type {DesktopEnv} from '../../store/sidecar/env.ts';
import type {Run} from '../../system/run.ts';
import type {TerminalProcess} from '../terminal/process.ts';
import type {Backend, BannerBackend} from './backend.ts';

export interface DesktopWindow {
  id: string;
  pid: number | null;
  /** Its application, on desktops where a pid says too little. */
  application?: string;
}

/** A program that a desktop needs and does not bring along. */
export interface Tool {
  program: string;
  /** What is lost without it. */
  purpose: string;
  /** How to get it. */
  install: string;
}

/** What one desktop can do. Each has a file in `platforms/`, and a line in `registry.ts`. */
export interface Desktop {
  name: string;
  isCurrent(env: DesktopEnv): boolean;
  /** Null when it cannot tell. */
  idleMs(cachedRun: Run): Promise<number | null>;
  isLocked(cachedRun: Run): Promise<boolean>;
  windows?: WindowManager;
  /** The best first. */
  banners(env: DesktopEnv): BannerBackend[];
  sounds: Backend[];
  /** What to do when banners or sounds fail, where the advice for Linux does not apply. */
  remedies?: {banner: string; sound: string};
  tools: Tool[];
}

/** Finding and raising windows, where the desktop allows it. */
export interface WindowManager {
  /** The program that does all this, unless the desktop brings it along. */
  tool?: Tool;
  front(cachedRun: Run): Promise<DesktopWindow | undefined>;
  /** Whether the window belongs to the application that draws the terminal. It may be another of its windows. */
  mayHold(window: DesktopWindow, terminal: TerminalProcess): boolean;
  /** The id of the terminal's own window, where its application tells it to the programs inside. */
  ownWindow?(terminal: TerminalProcess, cachedRun: Run): Promise<string | undefined>;
  /** The ids of the windows of the terminal's application. */
  candidates(terminal: TerminalProcess, cachedRun: Run): Promise<string[]>;
  /** False when that failed. */
  raise(id: string): Promise<boolean>;
  /** An id names a whole application, and says nothing about which of its windows is meant. */
  byApplication?: boolean;
}
