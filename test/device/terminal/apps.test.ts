import fc from 'fast-check';
import {expect, test} from 'vitest';
import {osc9, osc99, osc777} from '../../../src/device/terminal/apps/notifications.ts';
import {findTerminalApp} from '../../../src/device/terminal/apps/registry.ts';
import {anAlert, enterPlatform, standIn} from '../desktop/support.ts';

const INHERITED = {XTERM_VERSION: 'XTerm(379)', VTE_VERSION: '7600', LC_TERMINAL: 'iTerm2'};

test.each([
  [{...INHERITED, TERM: 'xterm-kitty', TERM_PROGRAM: 'vscode'}, 'kitty'],
  [{...INHERITED, TERM: 'foot-extra'}, 'foot'],
  [{...INHERITED, TERM_PROGRAM: 'WezTerm'}, 'WezTerm'],
  [{...INHERITED, TERM_PROGRAM: 'Apple_Terminal'}, 'Terminal'],
  [{LC_TERMINAL: 'iTerm2', SSH_TTY: '/dev/pts/1'}, 'iTerm2'],
  [{...INHERITED, TERM: 'screen.xterm-256color'}, undefined],
  [{...INHERITED, TERM_PROGRAM: 'tmux'}, undefined],
  [{...INHERITED, TERM_PROGRAM: 'tmux', TERM: 'alacritty'}, 'Alacritty'],
  [{...INHERITED, ZELLIJ_PANE_ID: '0'}, undefined],
  [{TERM: 'xterm-256color', ALACRITTY_WINDOW_ID: '8388615'}, 'Alacritty'],
  [{...INHERITED, TERMINAL_EMULATOR: 'JetBrains-JediTerm'}, 'the editor'],
  [{...INHERITED, TERM_PROGRAM: 'zed'}, 'the editor'],
  [{TERM: 'xterm-256color'}, undefined],
  [{TERM_PROGRAM: 'ghostty', __CFBundleIdentifier: 'com.mitchellh.ghostty'}, 'Ghostty'],
  [{TERM_PROGRAM: 'ghostty', __CFBundleIdentifier: 'com.cmuxterm.app'}, 'cmux'],
  [{...INHERITED, TERM_PROGRAM: 'ghostty', __CFBundleIdentifier: 'com.example.terminal'}, undefined],
  [{TERM_PROGRAM: 'iTerm.app', __CFBundleIdentifier: 'com.example.terminal'}, undefined],
  [{TERM: 'xterm-ghostty', TERM_PROGRAM: 'Example'}, undefined],
  [{LC_TERMINAL: 'iTerm2', TERM_PROGRAM: 'Example'}, undefined],
  [{...INHERITED, WT_SESSION: 'guid', KONSOLE_DBUS_SESSION: '/Sessions/1', TERM_PROGRAM: 'Tabby'}, undefined],
  [{TERM_PROGRAM: 'WezTerm', __CFBundleIdentifier: 'com.example.terminal'}, undefined],
  [{TERM: 'xterm-kitty', __CFBundleIdentifier: 'com.example.terminal'}, undefined],
  [{TERM_PROGRAM: 'iTerm.app', HERDR_PANE_ID: 'w1:p1'}, undefined],
])('%o is %s, whatever it inherited', (env, name) => {
  expect(findTerminalApp({env})?.name).toBe(name);
});

test.each([
  [['ghostty'], {TERM_PROGRAM: 'ghostty'}, 'Ghostty'],
  [['example', 'libghostty.so'], {TERM: 'xterm-ghostty', TERM_PROGRAM: 'ghostty'}, undefined],
  [['example-gui'], {TERM_PROGRAM: 'WezTerm'}, undefined],
  [['example'], {TERM: 'xterm-kitty'}, undefined],
  [['st'], INHERITED, undefined],
  [['kgx', 'libvte-2.91-gtk4.so.0'], {...INHERITED, TERM_PROGRAM: 'kgx'}, 'the terminal'],
  [['tilix', 'libvte-2.91.so.0'], {...INHERITED, TERM_PROGRAM: 'vscode'}, 'the terminal'],
  [['example', 'libffmpeg.so'], {...INHERITED, TERM_PROGRAM: 'vscode'}, 'the editor'],
])('on Linux, a program with the files %o and the variables %o is %s', (applicationFiles, env, name) => {
  expect(findTerminalApp({env, applicationFiles})?.name).toBe(name);
});

// The stand-ins are scripts for `sh`.
test.runIf(process.platform === 'linux').each([
  [{VSCODE_GIT_ASKPASS_NODE: 'C:\\Programs\\Microsoft VS Code\\Code.exe'}, ['code']],
  [{VSCODE_GIT_ASKPASS_NODE: '/home/me/.vscode-server/bin/abc/node'}, ['code']],
  [{VSCODE_GIT_ASKPASS_NODE: 'C:\\Programs\\Windsurf\\Windsurf.exe'}, ['windsurf']],
  [{VSCODE_GIT_ASKPASS_NODE: 'C:\\Programs\\Example\\Example.exe'}, []],
  [{VSCODE_GIT_ASKPASS_NODE: '/usr/lib/code-server/lib/node'}, []],
  [{VSCODE_CODE_CACHE_PATH: 'C:\\AppData\\Code\\CachedData\\89de5a'}, ['code']],
  [{VSCODE_CODE_CACHE_PATH: 'C:\\Code\\AppData\\Windsurf\\CachedData\\89de5a'}, ['windsurf']],
  [{VSCODE_CODE_CACHE_PATH: 'C:\\Code\\AppData\\Example\\CachedData\\89de5a'}, []],
])('the editor with the variables %o is raised by the commands %o', async (env, expected) => {
  const sandbox = enterPlatform('linux');
  const commands = ['code', 'windsurf'].map((name) => ({name, ...standIn(sandbox, name)}));
  const terminal = {env: {TERM_PROGRAM: 'vscode', ...env}, pid: 1, tty: null, ancestors: []};
  await findTerminalApp(terminal)!.raiseFolder!(terminal, '/project');
  expect(commands.filter(({calls}) => calls().length > 0).map(({name}) => name)).toEqual(expected);
});

test.each([
  [
    {TERM_PROGRAM: 'iTerm.app'},
    ['6;1;bg;red;brightness;229', '6;1;bg;green;brightness;72', '6;1;bg;blue;brightness;77'],
    '6;1;bg;*;default',
  ],
  [{TERM_PROGRAM: 'ghostty'}, ['11;rgb:3b/1b/1c'], '111'],
])('%o is tinted and restored by its own sequences', async (env, painted, reset) => {
  const [target] = findTerminalApp({env})!.tintTargets!({env, pid: 1, tty: '/dev/pts/1', ancestors: []});
  const written = (bodies) => ({
    tty: '/dev/pts/1',
    text: bodies.map((body) => `\u001B]${body}\u0007`).join(''),
  });
  expect(target.paint({full: '#e5484d', faint: '#3b1b1c'})).toEqual(written(painted));
  expect(await target.original()).toEqual(written([reset]));
});

test("Windows Terminal's tab gets its own colour back without a reset of the palette", async () => {
  const env = {WT_SESSION: 'guid'};
  const [target] = findTerminalApp({env})!.tintTargets!({env, pid: 1, tty: '/dev/pts/1', ancestors: []});
  expect(target.paint({full: '#e5484d', faint: '#3b1b1c'})).toMatchObject({
    text: '\u001B]4;256;rgb:e5/48/4d\u0007\u001B[2;263;256,|',
  });
  expect(await target.original()).toMatchObject({text: '\u001B[2;263;264,|'});
});

test('no text ends a notification early, adds a field or opens a tag', () => {
  const piece = fc.oneof(
    fc.string({unit: 'binary'}),
    fc.constantFrom('\u0007', '\u001B\\', '\u009C', ';', '4;1', '<a href=x>'),
  );
  const text = fc.array(piece).map((pieces) => pieces.join(''));
  const property = fc.property(text, text, (title, body) => {
    const alert = anAlert({title, body});
    expect(osc9(alert)).toMatch(/^\u001B\]9;bellboard\P{Cc}*\u0007$/u);
    expect(osc777(alert)).toMatch(/^\u001B\]777;notify;[^;\p{Cc}]*;[^;\p{Cc}]*\u0007$/u);
    expect(osc99(alert)).toMatch(/^(?:\u001B\]99;[\w=:]+;[\w+/=]*\u0007){2}$/);
    expect(osc9(alert) + osc777(alert)).not.toContain('<a');
  });
  fc.assert(property, {seed: 4});
});
