// The real build's heap after very many frames. React's development build would keep every one of them.
import fs from 'node:fs';
import path from 'node:path';
import {CLI} from '../../test/support/sandbox.ts';
import {createTmux} from '../../test/support/tmux.ts';
import {waitFor} from '../../test/support/wait.ts';
import {type Case, inSandbox} from '../kit.ts';
import {startSessions} from '../screen.ts';

const FRAMES = 10_000;

async function manyFrames(sandbox) {
  startSessions(sandbox, 15);
  const report = path.join(sandbox.root, 'heap.json');
  const driver = path.join(import.meta.dirname, '../frame-driver.cjs');
  const env = {NODE_OPTIONS: `--require "${driver}"`, FRAMES, REPORT: report};
  await createTmux(sandbox).open([process.execPath, CLI], {env, width: 28, height: 6});
  await waitFor(() => fs.existsSync(report), undefined, 5 * 60_000);
  const {earlyMb, lateMb} = JSON.parse(sandbox.read(report));
  const note = `${earlyMb.toFixed(1)} MB after 2,000, ${lateMb.toFixed(1)} MB at the end`;
  return [{name: 'Growth of the heap over 10,000 frames', value: lateMb - earlyMb, unit: 'MB', note}];
}

const measure: Case = () => inSandbox({}, manyFrames);

export default measure;
