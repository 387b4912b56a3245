import {UserError} from '../../core/errors.ts';
import type {RunCommand} from '../../core/command.ts';
import {COMPLETIONS} from '../completions.ts';

export const run: RunCommand = ({args}) => {
  const script = COMPLETIONS.get(args.join(' '));
  if (!script) throw new UserError('Name your shell: `bellboard completions bash`, or zsh, or fish.');
  console.log(script());
};
