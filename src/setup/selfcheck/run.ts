import {messageOf} from '../../core/errors.ts';
import {capitalize} from '../../core/text.ts';
import {checkBanner, checkClick, checkSound} from './alerts.ts';
import type {Context} from './context.ts';
import {checkFocus, checkIdle, checkLock} from './presence.ts';
import type {Finding, Result} from './result.ts';
import {checkFileEvents, checkHooks, checkProcessIdentity} from './system.ts';
import {checkAutomation, checkJump, checkTint} from './terminal.ts';

/** In the order in which they run. Focus, tint and jump need the Automation permission. */
const CHECKS = {
  // On macOS the list of processes is read once, so the check's own child has to start before any other check reads it.
  'process identity': checkProcessIdentity,
  hooks: checkHooks,
  'file events': checkFileEvents,
  automation: checkAutomation,
  banner: checkBanner,
  click: checkClick,
  sound: checkSound,
  tint: checkTint,
  idle: checkIdle,
  lock: checkLock,
  focus: checkFocus,
  jump: checkJump,
} satisfies Record<string, (context: Context) => Promise<Finding | undefined>>;

type Capability = keyof typeof CHECKS;

/** Tries these capabilities, or all of them. A check that throws has failed, and does not stop the others. */
export async function runSelfcheck(
  context: Context,
  capabilities = Object.keys(CHECKS) as Capability[],
): Promise<Result[]> {
  const results: Result[] = [];
  for (const capability of capabilities) {
    context.questions?.startSection(capitalize(capability));
    const finding = await CHECKS[capability](context).catch((error: unknown): Finding => ({
      status: 'failed',
      text: 'It could not be tried.',
      errors: [messageOf(error)],
      remedy: 'Run `bellboard doctor`, and fix the problems that it finds.',
    }));
    if (finding) results.push({capability, ...finding});
  }
  return results;
}
