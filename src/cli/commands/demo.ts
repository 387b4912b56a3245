import {UserError} from '../../core/errors.ts';
import {play} from '../../tui/demo/script.ts';
import {enterDemoSandbox} from '../../tui/demo/sandbox.ts';
import {hasScreen, showBoard} from '../../tui/runtime/run.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = () => {
  if (!hasScreen()) throw new UserError('The demo is interactive. Run it in a terminal, with no pipe.');
  play(enterDemoSandbox());
  showBoard('demo');
};
