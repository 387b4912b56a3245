import {memoizePerProbe, parseNumber, type Run, run} from '../../../system/run.ts';
import {findBundleId} from '../../terminal/application.ts';
import {listAppPids, isDrawnBy} from '../../terminal/process.ts';
import type {Desktop} from '../desktop.ts';
import {desktopHelper} from '../osascript.ts';
import {scriptBanner, terminalNotifier} from '../backends/macos.ts';
import {AFPLAY} from '../backends/sounds.ts';

const askHelper = memoizePerProbe((question: string) => desktopHelper.ask(question));
const readDesktop = (cachedRun: Run) => askHelper('', cachedRun);

/** macOS. Without the Accessibility permission only applications can be told apart, so a window's id is its bundle's. */
export const macos: Desktop = {
  name: 'macOS',
  isCurrent: () => process.platform === 'darwin',
  // When the helper fails, `ioreg` still tells that the user is away, so that alerts go on reaching the phone.
  idleMs: async (cachedRun) => (await readDesktop(cachedRun))?.idleMs ?? readRegistryIdleMs(cachedRun),
  isLocked: async (cachedRun) => (await readDesktop(cachedRun))?.locked ?? readRegistryLock(cachedRun),
  windows: {
    byApplication: true,
    mayHold: ({id, pid}, terminal) => id === terminal.env.__CFBundleIdentifier || isDrawnBy(terminal, pid),
    front: async (cachedRun) => (await readDesktop(cachedRun))?.front,
    async candidates(terminal, cachedRun) {
      const id = terminal.env.__CFBundleIdentifier ?? (await findBundleId(listAppPids(terminal), cachedRun));
      return id ? [id] : [];
    },
    raise: async (id) => (await run('open', ['-b', id])).ok,
  },
  banners: () => [terminalNotifier, scriptBanner],
  sounds: [AFPLAY],
  tools: [
    {
      program: 'terminal-notifier',
      purpose: 'banners that jump when clicked, and go away once answered',
      install: 'brew install terminal-notifier',
    },
  ],
};

async function readRegistryIdleMs(cachedRun: Run): Promise<number | null> {
  const listing = await cachedRun('ioreg', ['-c', 'IOHIDSystem', '-d', '4']);
  const nanoseconds = parseNumber(listing, /"HIDIdleTime" = (\d+)/);
  return nanoseconds === null ? null : nanoseconds / 1e6;
}

async function readRegistryLock(cachedRun: Run): Promise<boolean> {
  const {stdout} = await cachedRun('ioreg', ['-n', 'Root', '-d', '1']);
  // With fast user switching, each user who is logged in has an entry, and only one is on the console.
  const ownUser = new RegExp(`"kCGSSessionUserIDKey"=${process.getuid?.()}\\b`);
  const own = stdout.match(/\{[^{}]*\}/g)?.filter((entry) => ownUser.test(entry)) ?? [];
  const locked = /"CGSSessionScreenIsLocked"=Yes|"kCGSSessionOnConsoleKey"=No/;
  return own.length > 0 && own.every((entry) => locked.test(entry));
}
