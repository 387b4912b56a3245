import {UserError} from './errors.ts';
import type {Invocation, RunCommand} from './command.ts';

interface Subcommand {
  /** The flags that it takes. */
  flags?: string[];
  run(flags: Invocation['flags']): void | Promise<void>;
}

/** A command that takes exactly one word. A stray argument is never repeated, since it may be a password. */
export function oneOf(command: string, subcommands: Record<string, Subcommand>): RunCommand {
  const refuse = (problem: string) => new UserError(`${problem} See \`bellboard ${command} --help\`.`);
  return ({args: [word, ...others], flags}) => {
    const subcommand = Object.entries(subcommands).find(([name]) => name === word)?.[1];
    if (!subcommand) throw refuse(`${command} needs one of: ${Object.keys(subcommands).join(', ')}.`);
    if (others.length > 0) throw refuse(`${command} ${word} takes no further argument.`);
    const stray = Object.keys(flags).find((flag) => flag !== 'no-color' && !subcommand.flags?.includes(flag));
    if (stray) throw refuse(`${command} ${word} has no flag --${stray}.`);
    return subcommand.run(flags);
  };
}
