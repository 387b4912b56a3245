import type {ProbeResult} from '../../core/alert.ts';
import {locate, type UserPresence} from '../model/presence.ts';
import type {Board} from '../../core/board.ts';
import {SECOND_MS} from '../../core/time.ts';
import {awayFlag} from '../../store/user-flags.ts';
import {withDeadline} from '../../system/timing.ts';
import {probePresence} from '../../device/desktop/presence.ts';

const PROBE_DEADLINE_MS = 4 * SECOND_MS;
const NOTHING_KNOWN: ProbeResult = {
  idleMs: null,
  locked: false,
  detached: false,
  watched: new Set(),
  atBoard: false,
};

/** Finds out where the user is. It never rejects and never hangs: probes that fail mean "not looking". */
export async function findUser({sessions, settings}: Board): Promise<UserPresence> {
  const probed = await withDeadline(probePresence(sessions), PROBE_DEADLINE_MS).catch(() => NOTHING_KNOWN);
  return locate(
    probed,
    sessions.map(({id}) => id),
    {
      nowMs: Date.now(),
      awayByHand: awayFlag.read() !== undefined,
      awayAfterMinutes: settings.alerts.awayAfterMinutes,
    },
  );
}
