import {createSampleCondition} from '../../alerts/model/samples.ts';
import type {Session} from '../../core/session.ts';
import {createLocation, pickTerminalEnv} from '../../core/terminal-location.ts';
import {SELFCHECK_SESSION_ID} from '../../device/desktop/backend.ts';
import type {Desktop} from '../../device/desktop/desktop.ts';
import {currentDesktop} from '../../device/desktop/platforms/registry.ts';
import type {TerminalApp} from '../../device/terminal/apps/app.ts';
import {findTerminalApp} from '../../device/terminal/apps/registry.ts';
import {type AttachedTerminal, isOverSsh, listAttachedTerminals} from '../../device/terminal/attached.ts';
import type {TerminalRef} from '../../device/terminal/process.ts';
import {recordDesktopEnv} from '../../store/sidecar/env.ts';
import {isInteractive} from '../../system/prompts.ts';
import {createCachedRun} from '../../system/run.ts';
import {cleanUpOnSignals} from './cleanup.ts';
import {openQuestions, type Questions} from './questions.ts';

/** Where the self-check runs. */
export interface Context {
  /** Undefined without a terminal, where nothing is asked. */
  questions: Questions | undefined;
  /** The desktop that the user sits at. */
  desktop: Desktop | undefined;
  /** This process in its terminal, and a made-up session that runs there. */
  ref: TerminalRef;
  session: Session;
  /** The tab through which the user sees this process, and its application. */
  attached: AttachedTerminal | undefined;
  app: TerminalApp | undefined;
}

/** Holds the terminal for questions while `use` runs, and cleans up if it is interrupted. */
export async function withContext<T>(use: (context: Context) => Promise<T>): Promise<T> {
  cleanUpOnSignals();
  const questions = isInteractive() ? openQuestions() : undefined;
  try {
    return await use(await findContext(questions));
  } finally {
    questions?.close();
  }
}

export async function findContext(questions: Questions | undefined): Promise<Context> {
  const ref = createLocation(pickTerminalEnv(process.env), process.pid);
  const sample = createSampleCondition('approval', ref)?.session;
  if (!sample) throw new Error('The sample alert has no session.');
  const session = {...sample, id: SELFCHECK_SESSION_ID, label: 'this terminal', cwd: process.cwd()};
  const attached = await findAttached(ref);
  // A pane keeps the desktop's variables when its user attaches over SSH, and that user sees nothing of the desktop.
  const desktop = attached && isOverSsh(attached) ? undefined : currentDesktop();
  // The sidecar should know the desktop that the results are about.
  if (desktop) recordDesktopEnv();
  return {questions, desktop, ref, session, attached, app: attached && findTerminalApp(attached.terminal)};
}

/** The tab that shows this process now, or else the one that was used last. */
export async function findAttached(ref: TerminalRef): Promise<AttachedTerminal | undefined> {
  const all = await listAttachedTerminals(ref, createCachedRun());
  // On Windows no process has a tty.
  const usable = all.filter(({terminal}) => terminal.tty !== null || isInteractive());
  return usable.find(({showsPane}) => showsPane) ?? usable[0];
}
