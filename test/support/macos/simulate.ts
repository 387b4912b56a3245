// Turns a sandbox into a simulated Mac. This shows what bellboard does with macOS's answers, not what macOS answers.
import fs from 'node:fs';
import path from 'node:path';
import {shellQuote} from '../../../src/core/text.ts';
import {desktopFile, osascriptCommand, setMacDesktop} from './desktop.ts';

const PRELOAD = path.join(import.meta.dirname, 'preload.cjs');

// Linux's `ps` takes the same options, but for `-E`, which adds the environment to the command.
const PS = String.raw`[ "$1" = -Eww ] || exec /bin/ps "$@"
cat "/proc/$5/cmdline" "/proc/$5/environ" | tr '\0' ' ' | sed 's/ $//'`;

/** Call it before anything runs in the sandbox. The agents and tmux stay Linux programs, and keep their `/proc`. */
export function simulateMac(sandbox) {
  setMacDesktop(sandbox);
  const starts = sandbox.write(path.join(sandbox.root, 'starts.jsonl'), '');
  const notifierCalls = sandbox.write(path.join(sandbox.root, 'notifier-calls'), '');
  const desktop = shellQuote(desktopFile(sandbox));
  const programs = {
    node: `SIMULATED_MAC=${shellQuote(sandbox.root)} exec ${shellQuote(process.execPath)} -r ${shellQuote(PRELOAD)} "$@"`,
    ps: PS,
    lsof: 'exec /usr/bin/lsof "$@"',
    osascript: osascriptCommand(sandbox),
    ioreg: `echo '"HIDIdleTime" = 1000000'`,
    lsappinfo: 'exit 1',
    open: '',
    afplay: '',
    'terminal-notifier': String.raw`grep -q '"notifier":"refuses"' ${desktop} && exit 3
grep -q '"notifier":"hangs"' ${desktop} && exec sleep 600
printf '%s\0' "$@" "$(cat)" '<end>' >> ${shellQuote(notifierCalls)}`,
  };
  for (const [name, script] of Object.entries(programs))
    sandbox.write(path.join(sandbox.bin, name), `#!/bin/sh\n${script}\n`, 0o755);
  Object.assign(sandbox.env, {SIMULATED_MAC: sandbox.root, NODE_OPTIONS: `-r ${JSON.stringify(PRELOAD)}`});

  return {
    set: (changes) => setMacDesktop(sandbox, changes),
    /** Every process that a process of bellboard has started, as `{atMs, by, command}`. */
    starts: () =>
      fs
        .readFileSync(starts, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    /** The banners of terminal-notifier that were not withdrawn, each with its text and the command of a click. */
    banners() {
      const shown = new Map();
      for (const call of sandbox.read(notifierCalls).split('<end>\0')) {
        const [action, group, ...rest] = call.split('\0').slice(0, -1);
        // terminal-notifier drops the backslash before a value.
        if (action === '-group') shown.set(group, {text: rest.at(-1), click: rest.at(-2).slice(1)});
        if (action === '-remove') shown.delete(group);
      }
      return [...shown.values()];
    },
  };
}
