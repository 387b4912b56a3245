// From a new window to rows on screen, and to the first key's effect, beside Claude Code's own view.
import {setTimeout as pause} from 'node:timers/promises';
import {claudeBinary, prepareClaude} from '../../test/e2e/support/claude.ts';
import {CLI} from '../../test/support/sandbox.ts';
import {type Case, inSandbox, median, ratio} from '../kit.ts';
import {createScreens, startSessions} from '../screen.ts';

const ROUNDS = 11;
const WARM_UPS = 1;

const measure: Case = () =>
  inSandbox({}, async (sandbox) => {
    const {env} = await prepareClaude(sandbox);
    await sandbox.bellboard(['setup', '--yes']);
    startSessions(sandbox, 10);
    const screens = await createScreens(sandbox);
    const samples = {peer: [], board: [], popup: [], key: []};

    for (let round = -WARM_UPS; round < ROUNDS; round++) {
      async function sample(name, command, text, key?) {
        const tookMs = await screens.time(() => {
          screens.open(command, env);
          if (key) screens.press(key);
        }, text);
        if (round >= 0) samples[name].push(tookMs);
        // The first run of each program fills its caches.
        await pause(round < 0 ? 1000 : 150);
        await screens.close();
        await pause(round < 0 ? 1000 : 200);
      }
      await sample('peer', [claudeBinary(), 'agents'], 'Claude');
      await sample('board', [process.execPath, CLI, 'board'], 'project-9');
      await sample('popup', [process.execPath, CLI, 'popup'], 'project-9');
      // The key is typed before the program has started.
      await sample('key', [process.execPath, CLI, 'board'], 'Requests', '?');
    }

    const against = (name, times, atMost) =>
      ratio(name, median(times), 'claude agents', median(samples.peer), atMost);
    return [
      against('Board: launch to rows on screen', samples.board, 0.5),
      against('Popup: launch to rows on screen', samples.popup, 0.5),
      against('Board: launch to an early key acting', samples.key, 1.5),
    ];
  });

export default measure;
