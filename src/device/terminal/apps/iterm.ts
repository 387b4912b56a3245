import {parseRgb, escapeTarget, type TintColors} from '../tint/targets.ts';
import {osc} from '../tty.ts';
import {osc9} from './notifications.ts';
import {scriptedTabs} from './scripted-tabs.ts';
import type {TerminalApp} from './app.ts';

const BUNDLE_ID = 'com.googlecode.iterm2';

const SELECT = `repeat with aWindow in windows
  repeat with aTab in tabs of aWindow
    repeat with aSession in sessions of aTab
      if tty of aSession is wanted then
        select aSession
        select aTab
        select aWindow
        activate
        return "found"
      end if
    end repeat
  end repeat
end repeat`;

/** iTerm2. `LC_TERMINAL` names it on the far side of SSH too. */
export const iterm: TerminalApp = {
  name: 'iTerm2',
  bundleId: BUNDLE_ID,
  matches: (env) => (env.TERM_PROGRAM ? env.TERM_PROGRAM === 'iTerm.app' : env.LC_TERMINAL === 'iTerm2'),
  notification: osc9,
  tintTargets: ({tty}) => [escapeTarget(tty, tabColor, osc('6;1;bg;*;default'))],
  tabs: scriptedTabs({
    bundleId: BUNDLE_ID,
    current: 'tty of current session of current window',
    select: SELECT,
    findPaneId: ({tty}) => tty,
  }),
};

function tabColor({full}: TintColors): string {
  const levels = parseRgb(full);
  return ['red', 'green', 'blue'].map((name, i) => osc(`6;1;bg;${name};brightness;${levels[i]}`)).join('');
}
