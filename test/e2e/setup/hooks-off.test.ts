import fs from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {doctorProblems} from '../../support/install.ts';
import {CLI} from '../../support/sandbox.ts';
import {useSandbox} from '../../support/scratch.ts';
import {recordAlerts} from '../../support/sidecar.ts';
import {createTmux} from '../../support/tmux.ts';
import {claudeBinary, prepareClaude} from '../support/claude.ts';
import {codexBinary, prepareCodex} from '../support/codex.ts';
import {bash} from '../support/messages-api.ts';

/** Runs a program that finds the sandbox's `etc` folder laid over /etc, in a private mount namespace. */
function runWithEtc(sandbox, command, options) {
  fs.mkdirSync(path.join(sandbox.home, 'etc'), {recursive: true});
  const script = 'mount -t overlay -o "lowerdir=$HOME/etc:/etc" overlay /etc && exec "$@"';
  return sandbox.run(
    'unshare',
    ['--map-root-user', '--mount', 'sh', '-c', script, 'sh', ...command],
    options,
  );
}

/** Makes the repository `repo` with a subfolder and the worktree `side`, writes the files, and asks doctor from `cwd`. */
async function askDoctor(sandbox, files, cwd) {
  const commit = 'git -c user.name=a -c user.email=a@example.com commit --allow-empty -m a';
  await sandbox.run('sh', [
    '-c',
    `mkdir -p repo/sub; cd repo; git init; ${commit}; git worktree add ../side`,
  ]);
  await sandbox.bellboard(['setup', '--yes']);
  for (const [file, content] of Object.entries(files)) sandbox.write(file, content);
  const {stdout} = await runWithEtc(sandbox, [process.execPath, CLI, 'doctor'], {cwd});
  return /✗.* sets .*hooks do not run/.test(stdout);
}

const [OFF, ON] = [{disableAllHooks: true}, {disableAllHooks: false}];

test.each<any>([
  ['the top of the repository, locally', true, {'repo/.claude/settings.local.json': OFF}],
  ["a worktree's main checkout", true, {'repo/.claude/settings.local.json': OFF}, {}, 'side'],
  ['the user, against the project', true, {'repo/sub/.claude/settings.json': ON}, OFF],
  [
    'the project, against the local file',
    false,
    {'repo/sub/.claude/settings.json': OFF, 'repo/sub/.claude/settings.local.json': ON},
  ],
  ['the administrator', true, {'etc/claude-code/managed-settings.json': OFF}],
  ['a drop-in', true, {'etc/claude-code/managed-settings.d/a.json': {allowManagedHooksOnly: true}}],
])(
  'doctor agrees with Claude Code on hooks switched off by %s',
  async (_, isOff, files, settings = {}, folder = 'repo/sub') => {
    const sandbox = useSandbox();
    const hooks = {SessionStart: [{hooks: [{type: 'command', command: 'touch ~/ran'}]}]};
    const claude = await prepareClaude(sandbox, {settings: {...settings, hooks}});
    const cwd = path.join(sandbox.home, folder);
    expect(await askDoctor(sandbox, files, cwd)).toBe(isOff);
    const command = [claudeBinary(), '-p', claude.api.script(['Hello.'])];
    const {stdout} = await runWithEtc(sandbox, command, {cwd, env: claude.env, stdin: 'ignore'});
    expect([stdout, fs.existsSync(path.join(sandbox.home, 'ran'))]).toEqual(['Hello.', !isOff]);
  },
);

const TRUSTED = '[projects."HOME/repo"]\ntrust_level = "trusted"\n';

test.each<any>([
  ['the user, under the older name', true, 'features = {codex_hooks = false}', {}],
  ['a trusted project', true, TRUSTED, {'repo/.codex/config.toml': 'features.hooks = false'}],
  ['a project that is not trusted', false, '', {'repo/.codex/config.toml': 'features.hooks = false'}],
  [
    'the administrator',
    true,
    'features.hooks = true',
    {'etc/codex/requirements.toml': '[features]\nhooks = false'},
  ],
])('doctor agrees with Codex on hooks switched off by %s', async (_, isOff, config, files) => {
  const sandbox = useSandbox();
  sandbox.write('.codex/config.toml', config.replace('HOME', sandbox.home));
  const cwd = path.join(sandbox.home, 'repo/sub');
  expect(await askDoctor(sandbox, files, cwd)).toBe(isOff);
  const {stdout} = await runWithEtc(sandbox, [codexBinary(), 'features', 'list'], {cwd, stdin: 'ignore'});
  expect(stdout).toMatch(new RegExp(`^hooks .* ${!isOff}$`, 'm'));
});

test("with hooks off in a live session's project, doctor and the board say so, and its approval is still alerted", async () => {
  const sandbox = useSandbox({sidecar: true});
  const alerts = recordAlerts(sandbox);
  const claude = await prepareClaude(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  sandbox.write('proj/.claude/settings.local.json', OFF);
  const tmux = createTmux(sandbox);
  const session = await claude.start(tmux);
  expect(await doctorProblems(sandbox)).toMatch(
    /fault .*proj\/.claude\/settings.local.json sets "disableAllHooks"/,
  );
  expect((await sandbox.bellboard(['doctor', '--report'])).stdout).toContain('hooks: PROJECT/.claude/');

  await session.prompt([bash('touch made')]);
  await alerts.waitFor('proj needs permission');
  const board = await tmux.open([process.execPath, CLI]);
  await board.waitForText('Hooks are off: remove "disableAllHooks" from ~/proj/.claude/settings.local.json');
  sandbox.write('proj/.claude/settings.local.json', {});
  await board.waitForNoText('Hooks are off');
});

test("with hooks off in a live Codex session's project, doctor and the board say so", async () => {
  const sandbox = useSandbox();
  const codex = await prepareCodex(sandbox);
  await sandbox.bellboard(['setup', '--yes']);
  expect(await doctorProblems(sandbox)).toContain('fault Codex trust');
  sandbox.write('proj/.codex/config.toml', '[features]\nhooks = false\n');
  const session = await codex.start(createTmux(sandbox), {args: ['--no-daemon']});
  await session.waitForState('idle');
  expect(await doctorProblems(sandbox)).toMatch(
    /fault .*proj\/.codex\/config.toml sets features.hooks = false/,
  );
  expect((await sandbox.bellboard(['status'])).stdout).toContain('Hooks are off');
});
