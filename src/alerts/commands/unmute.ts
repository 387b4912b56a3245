import type {RunCommand} from '../../core/command.ts';
import {readBoard} from '../../sessions/board.ts';
import {findSession} from '../../sessions/model/find-session.ts';
import {muteFlags} from '../../store/user-flags.ts';

export const run: RunCommand = ({flags}) => {
  if (typeof flags.session !== 'string') {
    for (const key of muteFlags.keys()) muteFlags.remove(key);
    return console.log('Nothing is muted now.');
  }
  const {sessions, muted} = readBoard();
  const {id, label} = findSession(sessions, flags.session);
  muteFlags.remove(id);
  console.log(`${label} is unmuted${muted ? ', but everything stays muted until `bellboard unmute`' : ''}.`);
};
