import type {CommandSpec} from '../core/command.ts';
import {alertsCommands} from '../alerts/commands/specs.ts';
import {boardCommands} from '../sessions/commands/specs.ts';
import {devicesCommands} from '../device/specs.ts';
import {hostsCommands} from '../hosts/commands/specs.ts';
import {usageCommands} from '../usage/commands/specs.ts';
import {wiringCommands} from '../setup/commands/specs.ts';

/** Every command, under the headings of the help. */
export const COMMAND_GROUPS: Record<string, CommandSpec[]> = {
  Board: boardCommands,
  Setup: wiringCommands,
  Alerts: alertsCommands,
  Devices: devicesCommands,
  Usage: usageCommands,
  'Other machines': hostsCommands,
};

export const COMMANDS = Object.values(COMMAND_GROUPS).flat();

/** What plain `bellboard` runs. */
export const DEFAULT_COMMAND = 'board';
