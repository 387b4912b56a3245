import {runOrThrow} from '../../../system/run.ts';
import {parseRgb, type TintTarget} from '../tint/targets.ts';
import {scriptedTabs, tellApplication} from './scripted-tabs.ts';
import type {TerminalApp} from './app.ts';

const BUNDLE_ID = 'com.apple.Terminal';

// `get` names the windows by id, as selecting a tab can reorder them. Asking the settings window for its tabs is an
// error. A tab whose shell has ended keeps the name of its tty, which a newer tab may have by now.
const withTab = (statements: string) => `repeat with aWindow in (get windows)
  set itsTabs to {}
  try
    set itsTabs to tabs of aWindow
  end try
  repeat with aTab in itsTabs
    if tty of aTab is wanted and (count of (get processes of aTab)) > 0 then
      ${statements}
    end if
  end repeat
end repeat`;

// Setting the index does not always raise the window, so the script checks which tab is in front.
const SELECT = withTab(`set miniaturized of aWindow to false
set selected of aTab to true
set index of aWindow to 1
try
  set frontmost of aWindow to true
end try
activate
if tty of selected tab of front window is wanted then return "found"`);
const READ_COLOR = withTab('return background color of aTab');
const SET_COLOR = withTab(
  'set background color of aTab to {(item 2 of argv) as integer, (item 3 of argv) as integer, (item 4 of argv) as integer}',
);

/** Terminal.app. It gets no escape sequences: the one that resets a colour is reported to make it quit. */
export const appleTerminal: TerminalApp = {
  name: 'Terminal',
  bundleId: BUNDLE_ID,
  matches: (env) => env.TERM_PROGRAM === 'Apple_Terminal',
  tintTargets: ({tty}) => [backgroundTarget(tty)],
  tabs: scriptedTabs({
    bundleId: BUNDLE_ID,
    current: 'tty of selected tab of front window',
    select: SELECT,
    findPaneId: ({tty}) => tty,
  }),
};

function backgroundTarget(tty: string): TintTarget {
  const command = (levels: string[]) => ({
    program: 'osascript',
    args: tellApplication(BUNDLE_ID, SET_COLOR, tty, ...levels),
  });
  return {
    key: tty,
    // AppleScript's colours have 16 bits a channel.
    paint: ({faint}) => command(parseRgb(faint).map((level) => String(level * 257))),
    async original() {
      const output = await runOrThrow('osascript', tellApplication(BUNDLE_ID, READ_COLOR, tty));
      const levels = output.match(/\d+/g);
      if (!levels) throw new Error(`Terminal has no tab on ${tty}`);
      return command(levels);
    },
  };
}
