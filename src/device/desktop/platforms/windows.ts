import * as z from 'zod/mini';
import {run} from '../../../system/run.ts';
import type {Desktop} from '../desktop.ts';
import {powershell, powershellHelper} from '../powershell.ts';
import {linuxBanners} from '../backends/freedesktop.ts';
import {WINDOWS_SOUND} from '../backends/sounds.ts';
import {toast} from '../backends/toast.ts';

const USER32 = [
  'bool GetLastInputInfo([In, Out] uint[] sizeAndTime)',
  'IntPtr GetForegroundWindow()',
  'uint GetWindowThreadProcessId(IntPtr window, out uint pid)',
  'bool IsIconic(IntPtr window)',
  'bool ShowWindow(IntPtr window, int command)',
  'bool SetForegroundWindow(IntPtr window)',
  'void keybd_event(byte key, byte scan, uint flags, int extra)',
].map((signature) => `[DllImport("user32.dll")] public static extern ${signature};`);

const IMPORT = `Add-Type -Namespace Bellboard -Name User -MemberDefinition '${USER32.join(' ')}'`;

const PROBE = `$last = [uint32[]](8, 0)
[void][Bellboard.User]::GetLastInputInfo($last)
$window = [Bellboard.User]::GetForegroundWindow()
$owner = [uint32]0
[void][Bellboard.User]::GetWindowThreadProcessId($window, [ref]$owner)
$locked = [bool](Get-Process LogonUI -ErrorAction SilentlyContinue | Where-Object SessionId -eq (Get-Process -Id $PID).SessionId)
$application = [string](Get-Process -Id $owner -ErrorAction SilentlyContinue).ProcessName
$answer = @{now = [Environment]::TickCount; input = $last[1]; locked = $locked; window = $window.ToInt64(); application = $application}`;

// Windows lets a background process raise a window only after a press of Alt (key 18).
const RAISE = `${IMPORT}
$window = [IntPtr][long]$given.window
if ([Bellboard.User]::IsIconic($window)) { [void][Bellboard.User]::ShowWindow($window, 9) }
[Bellboard.User]::keybd_event(18, 0, 0, 0)
$raised = [Bellboard.User]::SetForegroundWindow($window)
[Bellboard.User]::keybd_event(18, 0, 2, 0)
if (-not $raised) { exit 1 }`;

const TERMINAL_PROCESSES =
  /^(?:WindowsTerminal|conhost|cmd|powershell|pwsh|wsl|wezterm-gui|alacritty|mintty)$/i;
const EDITOR_PROCESSES = /^(?:Code|Cursor|VSCodium|Windsurf)\b/i;

const probeSchema = z.object({
  now: z.number(),
  input: z.number(),
  locked: z.boolean(),
  window: z.number(),
  application: z.string(),
});

// Starting PowerShell and compiling the imports takes a second or more, so one PowerShell answers every probe.
const helper = powershellHelper(IMPORT, PROBE, probeSchema);

/** Windows, also as seen from WSL. Pids say nothing here, so a session's window is known only from the window cache. */
export const windows: Desktop = {
  name: 'Windows',
  isCurrent: (env) => process.platform === 'win32' || Boolean(env.WSL_DISTRO_NAME),
  async idleMs() {
    const found = await helper.ask();
    // Both are 32-bit counts of milliseconds, one of them signed, and they wrap after 49 days.
    return found ? (found.now - found.input) >>> 0 : null;
  },
  isLocked: async () => (await helper.ask())?.locked ?? false,
  windows: {
    mayHold: ({application = ''}, {env}) =>
      (env.TERM_PROGRAM === 'vscode' ? EDITOR_PROCESSES : TERMINAL_PROCESSES).test(application),
    async front() {
      const found = await helper.ask();
      return found && {id: String(found.window), pid: null, application: found.application};
    },
    candidates: async () => [],
    raise: async (window) => (await powershell(run, RAISE, {window})).ok,
  },
  banners: (env) => (process.platform === 'win32' ? [toast] : [toast, ...linuxBanners(env)]),
  sounds: [WINDOWS_SOUND],
  remedies: {
    banner: 'Allow notifications from Windows PowerShell in Settings, then try `bellboard test`.',
    sound: 'Check the sound output in Settings, then try `bellboard test`.',
  },
  tools: [
    {
      program: 'powershell.exe',
      purpose: 'banners, sounds and presence',
      install: "put Windows' own folders on the PATH",
    },
  ],
};
