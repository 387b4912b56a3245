import type {CommandSpec} from '../../../core/command.ts';

export const beaconCommand: CommandSpec = {
  name: 'beacon',
  load: () => import('./beacon.ts'),
  summary: 'Show your sessions on a Session Beacon, a small USB display.',
  args: 'on|off|status',
  words: ['on', 'off', 'status'],
  flags: {port: {value: 'PATH', help: 'on: use this serial port, rather than search for the board.'}},
  examples: ['beacon on', 'beacon on --port /dev/ttyACM0', 'beacon status'],
};
