import {alertsCommands} from '../alerts/commands/specs.ts';
import type {CommandSpec} from '../core/command.ts';
import {beaconCommand} from '../device/beacon/commands/specs.ts';
import {phoneCommand} from '../device/phone/commands/specs.ts';
import {hostsCommands} from '../hosts/commands/specs.ts';
import {jumpCommand, resumeCommand, segmentCommand, waitCommand} from '../sessions/commands/specs.ts';
import {configCommand} from '../settings/commands/specs.ts';
import {setupCommands} from '../setup/commands/specs.ts';
import {statuslineCommand} from '../usage/commands/specs.ts';
import {boardCommands, completionsCommand, usageCommands} from './commands/specs.ts';

/** Every command, under the headings of the help. */
export const COMMAND_GROUPS: Record<string, CommandSpec[]> = {
  Board: [...boardCommands, resumeCommand, waitCommand, segmentCommand],
  Setup: [...setupCommands, configCommand, completionsCommand],
  Alerts: [jumpCommand, ...alertsCommands],
  Devices: [phoneCommand, beaconCommand],
  Usage: [...usageCommands, statuslineCommand],
  'Other machines': hostsCommands,
};

export const COMMANDS = Object.values(COMMAND_GROUPS).flat();

/** What plain `bellboard` runs. */
export const DEFAULT_COMMAND = 'board';
