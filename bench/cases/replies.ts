// How soon a reply from the board starts a turn in the real Claude Code, and what its plugin costs at rest.
import {setTimeout as pause} from 'node:timers/promises';
import {prepareClaude} from '../../test/e2e/support/claude.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {type Case, inSandbox, medianOf} from '../kit.ts';
import {measurePluginAtRest} from '../plugin-at-rest.ts';
import {createScreens} from '../screen.ts';

const ROUNDS = 7;

/** From Enter until the API receives the prompt. */
async function timeReplies(sandbox, claude) {
  const session = await claude.start(createTmux(sandbox));
  const screens = await createScreens(sandbox);
  await screens.time(() => screens.open([process.execPath, CLI]), 'idle');
  return medianOf(ROUNDS, async (round) => {
    const text = `reply-${round}`;
    await pause(1500);
    await screens.time(() => screens.press('>'), 'send');
    screens.press(text);
    await pause(1000);
    const received = new Promise<number>((resolve) => {
      claude.api.intercept = (body) => {
        if (body.tools?.length && JSON.stringify(body.messages).includes(text)) resolve(performance.now());
      };
    });
    const startMs = performance.now();
    screens.press('Enter');
    const tookMs = (await received) - startMs;
    await session.waitForState('done');
    return tookMs;
  });
}

const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    const claude = await prepareClaude(sandbox);
    await sandbox.bellboard(['setup', '--yes', '--reply']);
    const value = await timeReplies(sandbox, claude);
    const plain = await prepareClaude(sandbox, {configDir: '.claude-plain'});
    const tmux = createTmux(sandbox, 'rest');
    return [
      {name: 'Enter on a reply to the turn starting, in Claude Code', value, unit: 'ms', atMost: 500},
      ...(await measurePluginAtRest(
        'Claude Code',
        () => claude.start(tmux),
        () => plain.start(tmux),
      )),
    ];
  });

export default measure;
