import type {ChannelInfo, ChannelName} from '../core/alert.ts';
import type {Settings} from '../core/settings.ts';
import type {ChannelDefinition} from '../core/channel.ts';
import {command} from './command-channel.ts';
import {bannerChannel, soundChannel} from '../device/desktop/channels.ts';
import {imessage} from '../device/phone/imessage.ts';
import {ntfy} from '../device/phone/channel.ts';

const banner: ChannelDefinition = {
  isEnabled: () => true,
  abilities: ({privacy}) => ({
    remote: false,
    canWithdraw: true,
    canCarryButtons: false,
    showsText: privacy !== 'strict',
  }),
  open: ({getBoard}) => bannerChannel(() => getBoard().sessions),
};

const sound: ChannelDefinition = {
  isEnabled: () => true,
  abilities: () => ({
    remote: false,
    canWithdraw: false,
    canCarryButtons: false,
    showsText: false,
    playsSound: true,
  }),
  open: ({getBoard}) => soundChannel(() => getBoard().sessions),
};

/** The registry of channels. */
export const CHANNELS: Record<ChannelName, ChannelDefinition> = {banner, sound, ntfy, imessage, command};

/** The channels as the policy needs to know them under these settings. */
export function describeChannels(
  channels: Record<string, ChannelDefinition>,
  settings: Settings,
): ChannelInfo[] {
  return Object.entries(channels).map(([name, channel]) => ({
    ...channel.abilities(settings),
    name,
    isEnabled: channel.isEnabled(settings),
  }));
}
