import type {ChannelName} from '../core/alert.ts';
import type {Board} from '../core/board.ts';
import type {Channel} from './channel.ts';
import {commandChannel} from './command.ts';
import {bannerChannel, soundChannel} from './desktop/channels.ts';

/** Looks up the channels that need no connection, by the board as it is at the time. */
export function deskChannels(
  getBoard: () => Board,
): (name: Exclude<ChannelName, 'phone'>) => Channel | undefined {
  const getSessions = () => getBoard().sessions;
  const fixed = {banner: bannerChannel(getSessions), sound: soundChannel(getSessions)};
  return (name) => {
    if (name !== 'command') return fixed[name];
    const {command} = getBoard().settings.alerts;
    return command ? commandChannel(command) : undefined;
  };
}
