import type {Session} from '../../core/session.ts';
import type {Channel} from '../channel.ts';

const pending: Channel = {send: () => Promise.reject(new Error('No way to deliver.')), async withdraw() {}};

export function bannerChannel(_getSessions: () => Session[]): Channel {
  return pending;
}

export function soundChannel(_getSessions: () => Session[]): Channel {
  return pending;
}
