import type {RunCommand} from '../../core/command.ts';
import {formatMoment} from '../../core/time.ts';
import {readBoard} from '../../sessions/board.ts';
import {findSession} from '../../sessions/model/find-session.ts';
import {EVERYTHING, muteFlags} from '../../store/user-flags.ts';
import {parseMuteEnd} from '../model/duration.ts';

export const run: RunCommand = ({args, flags}) => {
  const nowMs = Date.now();
  const untilMs = args.length > 0 ? parseMuteEnd(args.join(' '), nowMs) : null;
  const session =
    typeof flags.session === 'string' ? findSession(readBoard().sessions, flags.session) : undefined;
  muteFlags.write(session?.id ?? EVERYTHING, {untilMs});
  const until = untilMs === null ? '`bellboard unmute`' : formatMoment(untilMs, nowMs);
  console.log(`${session?.label ?? 'Everything'} is muted until ${until}.`);
};
