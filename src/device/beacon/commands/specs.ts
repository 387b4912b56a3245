import type {CommandSpec} from '../../../core/command.ts';

export const beaconCommand: CommandSpec = {
  name: 'beacon',
  load: () => import('./beacon.ts'),
  summary: 'Show your sessions on a Session Beacon USB display.',
  args: 'on|off|status',
  words: ['on', 'off', 'status'],
  flags: {port: {value: 'PATH', help: 'With on, use this serial port instead of searching.'}},
  examples: ['beacon on', 'beacon on --port /dev/ttyACM0', 'beacon status'],
};
