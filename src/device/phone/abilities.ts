import type {ChannelAbilities} from '../../core/alert.ts';
import type {Settings} from '../../core/settings.ts';
import {MINUTE_MS} from '../../core/time.ts';
import {detailOf} from './compose.ts';

/** What all channels to the phone have in common. */
export function phoneAbilities(
  settings: Settings,
): Omit<ChannelAbilities, 'canWithdraw' | 'canCarryButtons'> {
  return {group: 'phone', remote: true, showsText: detailOf(settings) !== 'terse', minTurnMs: 5 * MINUTE_MS};
}
