import {once} from 'node:events';
import {startNtfy} from '../../test/e2e/support/ntfy.ts';
import {fakeClaude} from '../../test/support/fake-claude.ts';
import {type Case, inSandbox, medianOf} from '../kit.ts';

/** From the button's request to the decision that the waiting hook prints, through the real ntfy on loopback. */
const measure: Case = () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    const ntfy = await startNtfy(sandbox);
    const {phone} = await ntfy.pair(['--approvals', '--yes']);
    await sandbox.bellboard(['away']);
    const claude = fakeClaude(sandbox);
    const value = await medianOf(7, async (round) => {
      await claude.prompt();
      const {waiting, decision} = await claude.ask('Bash', {command: `make job-${round}-done`});
      const push = await phone.waitForButtons(`job-${round}-done`);
      const printed = once(waiting.stdout, 'data').then(() => performance.now());
      const startMs = performance.now();
      await phone.tap(push, 'Allow');
      if ((await decision)?.behavior !== 'allow') throw new Error('The tap did not allow the request.');
      return (await printed) - startMs;
    });
    return [{name: 'phone: tap to decision', value, unit: 'ms', atMost: 100}];
  });

export default measure;
