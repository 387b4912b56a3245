import {memoizePerProbe, parseNumber, type Run, run} from '../../../system/run.ts';
import {listAppPids, isDrawnBy} from '../../terminal/process.ts';
import type {Desktop, DesktopWindow} from '../desktop.ts';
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
      if (terminal.env.__CFBundleIdentifier) return [terminal.env.__CFBundleIdentifier];
      const apps = await Promise.all(listAppPids(terminal).map((pid) => describe(String(pid), cachedRun)));
      // The outermost, as an editor's helper processes have bundles of their own.
      return apps.flatMap((app) => app?.id ?? []).slice(-1);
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

async function describe(application: string, cachedRun: Run): Promise<DesktopWindow | undefined> {
  const info = await cachedRun('lsappinfo', ['info', '-only', 'bundleid,pid', application]);
  // Older releases print `"CFBundleIdentifier"="…"` and `"pid"=1`; newer ones `bundleID="…"` and `pid = 1`.
  const id = /(?:"CFBundleIdentifier"|bundleID)="([^"]+)"/.exec(info.stdout)?.[1];
  return id ? {id, pid: parseNumber(info, /\bpid"? ?= ?(\d+)/)} : undefined;
}
