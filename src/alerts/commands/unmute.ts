import {findSession} from '../../sessions/model/find-session.ts';
import {readBoard} from '../../sessions/board.ts';
import {muteMarks} from '../../sessions/user-flags.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = ({flags}) => {
  if (typeof flags.session !== 'string') {
    for (const key of muteMarks.keys()) muteMarks.remove(key);
    return console.log('Nothing is muted now.');
  }
  const {sessions, muted} = readBoard();
  const {id, label} = findSession(sessions, flags.session);
  muteMarks.remove(id);
  console.log(`${label} is unmuted${muted ? ', but everything stays muted until `bellboard unmute`' : ''}.`);
};
