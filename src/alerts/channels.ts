import type {ChannelInfo} from '../core/alert.ts';
import type {Settings} from '../core/settings.ts';
import type {ChannelDefinition} from '../core/channel.ts';

/**
 * The registry of channels, by the name that the settings use. To add a channel, add a line.
 *
 * The settings and `scripts/build.js` import this file for the names alone. So it may import only types at the top,
 * and must load each channel's code with `import()`.
 */
const CHANNEL_LOADERS = {
  banner: async () => (await import('../device/desktop/channels.ts')).banner,
  sound: async () => (await import('../device/desktop/channels.ts')).sound,
  ntfy: async () => (await import('../device/phone/channel.ts')).ntfy,
  imessage: async () => (await import('../device/phone/imessage.ts')).imessage,
  command: async () => (await import('./command-channel.ts')).command,
};

export const CHANNEL_NAMES = Object.keys(CHANNEL_LOADERS);

/** Every channel, by name. */
export async function loadChannels(): Promise<Record<string, ChannelDefinition>> {
  const channels: Record<string, ChannelDefinition> = {};
  for (const [name, load] of Object.entries(CHANNEL_LOADERS)) channels[name] = await load();
  return channels;
}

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
