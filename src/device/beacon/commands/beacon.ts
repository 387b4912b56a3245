import fs from 'node:fs';
import path from 'node:path';
import {AGENT_INFOS} from '../../../agents/registry.ts';
import {UserError} from '../../../core/errors.ts';
import {withSubcommands} from '../../../core/subcommands.ts';
import {SECOND_MS} from '../../../core/time.ts';
import {readSettings} from '../../../settings/read.ts';
import {writeSetting} from '../../../settings/write.ts';
import {recordDesktopEnv} from '../../../store/sidecar/env.ts';
import {ensureSidecar} from '../../../store/sidecar/lifecycle.ts';
import {waitUntil} from '../../../system/timing.ts';
import {loadSerialPort, readDeviceId} from '../ports.ts';
import {readBeaconStatus} from '../status.ts';

const SIDECAR_WAIT_MS = 10 * SECOND_MS;
const NO_SIDECAR = {link: 'no device', text: 'The sidecar is not running. See `bellboard doctor`.'};

function checkPort(port: string): string {
  const isWindows = process.platform === 'win32';
  if (isWindows ? !/^(\\\\\.\\)?COM\d+$/i.test(port) : fs.existsSync(port) && !readDeviceId(port)) {
    const example = isWindows ? 'COM3' : '/dev/ttyACM0';
    throw new UserError(`--port is ${port}, which is not a serial port. Use one such as ${example}.`);
  }
  return isWindows ? port : path.resolve(port);
}

/** Prints what the sidecar found, and returns whether the beacon is connected. */
async function printStatus(): Promise<boolean> {
  const {settings} = readSettings();
  if (!settings.beacon.enabled) {
    console.log('off: Run `bellboard beacon on` to use the beacon.');
    return false;
  }
  recordDesktopEnv();
  ensureSidecar(AGENT_INFOS);
  if (!process.env.BELLBOARD_NO_SIDECAR) await waitUntil(() => !!readBeaconStatus(settings), SIDECAR_WAIT_MS);
  const {link, text} = readBeaconStatus(settings) ?? NO_SIDECAR;
  console.log(`${link}: ${text}`);
  return link === 'connected';
}

export const run = withSubcommands('beacon', {
  on: {
    flags: ['port'],
    async run({flags: {port}}) {
      const chosen = typeof port === 'string' && port ? checkPort(port) : undefined;
      await loadSerialPort();
      writeSetting(['beacon', 'port'], chosen);
      writeSetting(['beacon', 'enabled'], true);
      console.log('The beacon is on, and shows your sessions whenever it is plugged in.');
      await printStatus();
    },
  },
  off: {
    run() {
      writeSetting(['beacon', 'enabled'], undefined);
      console.log('The beacon is off.');
    },
  },
  status: {
    async run() {
      if (!(await printStatus())) process.exitCode = 1;
    },
  },
});
