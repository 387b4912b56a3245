import fs from 'node:fs';
import {expect, test} from 'vitest';
import {CLI} from '../support/sandbox.ts';
import {useSandbox} from '../support/scratch.ts';
import {openConsole} from './support/console.ts';

test('the demo has its sessions on a machine that has just started, and leaves nothing behind', async () => {
  const sandbox = useSandbox();
  const justStarted = sandbox.write('uptime.cjs', "require('node:os').uptime = () => 30 + process.uptime();");
  const demo = await openConsole(sandbox, [process.execPath, '--require', justStarted, CLI, 'demo']);
  await demo.waitForText('billing-api');
  await demo.waitForText('approval');
  demo.type('q');
  expect(await demo.waitForExit(), demo.printed()).toBe(0);
  expect(fs.readdirSync(sandbox.env.TEMP).filter((name) => name.startsWith('bellboard'))).toEqual([]);
});
