import type {Level} from '../../../core/alert.ts';
import {requireOutput, run, runOrThrow} from '../../../system/run.ts';
import {powershell} from '../powershell.ts';
import type {Backend} from '../backend.ts';

const FREEDESKTOP = {need: 'message-new-instant', done: 'complete', notice: 'dialog-information'};
const MACOS = {need: 'Ping', done: 'Glass', notice: 'Pop'};
const WINDOWS = {need: 'notify', done: 'chimes', notice: 'ding'};

const themeFile = (level: Level) => [`/usr/share/sounds/freedesktop/stereo/${FREEDESKTOP[level]}.oga`];

/** The user's sound theme first, then the stock one through PulseAudio or PipeWire. */
export const LINUX_SOUNDS = [
  player('canberra-gtk-play', (level) => ['-i', FREEDESKTOP[level]]),
  player('paplay', themeFile),
  player('pw-play', themeFile),
];

export const AFPLAY = player('afplay', (level) => [`/System/Library/Sounds/${MACOS[level]}.aiff`]);

export const WINDOWS_SOUND: Backend = {
  name: 'powershell.exe',
  async deliver({level}) {
    const script = '(New-Object Media.SoundPlayer (Join-Path $env:SystemRoot $given.file)).PlaySync()';
    requireOutput(await powershell(run, script, {file: `Media\\${WINDOWS[level]}.wav`}));
  },
};

function player(program: string, buildArguments: (level: Level) => string[]): Backend {
  return {
    name: program,
    async deliver({level}) {
      await runOrThrow(program, buildArguments(level), {timeoutMs: 5000});
    },
  };
}
