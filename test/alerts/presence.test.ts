import {expect, test, vi} from 'vitest';
import {presenceFor} from '../../src/alerts/model/presence.ts';
import {findUser} from '../../src/alerts/presence.ts';
import {createLocation} from '../../src/core/terminal-location.ts';
import {aBoard, aSession} from '../support/builders.ts';
import {enterSandbox} from '../support/scratch.ts';

vi.mock('../../src/device/desktop/presence.ts', () => ({
  createPresenceProbe: () => ({
    probe: async (sessions) => ({
      idleMs: 0,
      locked: false,
      detached: false,
      atBoard: false,
      watched: new Set(sessions.map(({id}) => id)),
    }),
  }),
}));

test('looking at a terminal is not looking at a session that it does not show', async () => {
  enterSandbox();
  const terminal = createLocation({}, 1);
  const sessions = [
    aSession({id: 'front', location: terminal}),
    aSession({id: 'behind', location: {...terminal, isBehind: true}}),
  ];
  const user = await findUser(aBoard({sessions}));
  expect(sessions.map(({id}) => presenceFor(user, id).presence)).toEqual(['here', 'nearby']);
});
