import {expect, test} from 'vitest';
import {showTmuxMessage} from '../../../src/device/terminal/tmux/message.ts';
import {enterPlatform, standIn} from '../desktop/support.ts';

const TMUX_3_2 = `case "$*" in *source-file*) ;; *) echo off; exit;; esac
input=$(/bin/cat)
case "$input" in *"'-c'"*) echo 'usage: display-message' >&2; exit 1;; esac
printf %s "$input" > "$0.shown"`;

// The stand-ins are scripts for `sh`.
test.skipIf(process.platform === 'win32')(
  'tmux 3.2, whose -c takes no value, shows the message too',
  async () => {
    const sandbox = enterPlatform('linux');
    const {file} = standIn(sandbox, 'tmux', TMUX_3_2);
    const client: any = {
      socket: `${sandbox.home}/socket`,
      session: '$1',
      tty: '/dev/pts/3',
      alertTty: '/dev/pts/3',
    };
    expect(await showTmuxMessage(client, 'api needs you')).toBe(true);
    expect(sandbox.read(`${file}.shown`)).toMatch(/^'display-message' '-t' '\$1' .*'api needs you'/);
  },
);
