import {expect, test} from 'vitest';
import {command} from '../../src/alerts/command-channel.ts';
import {health} from '../../src/store/health.ts';
import {anAlert} from '../device/desktop/support.ts';
import {aBoard} from '../support/builders.ts';
import {enterSandbox} from '../support/scratch.ts';

test('a command that fails after it was removed from the settings leaves no warning', async () => {
  enterSandbox();
  let board = aBoard({settings: {alerts: {command: 'exit 3'}}});
  const channel = command.open({getBoard: () => board, onButtonPress() {}});
  channel.update(board);

  const sending = channel.send(anAlert());
  board = aBoard();
  channel.update(board);
  await expect(sending).rejects.toThrow('Your alert command did not work');
  expect(health.read('channel-command')).toBeUndefined();
});
