import type {Invocation, RunCommand} from './command.ts';
import {UserError} from './errors.ts';

interface Subcommand {
  /** The names of the arguments that must follow the subcommand's word. */
  args?: string[];
  /** The flags that the subcommand accepts. */
  flags?: string[];
  /** The subcommand accepts `-- WORDS` after its arguments. If no subcommand does, those words are arguments. */
  takesRest?: true;
  run(invocation: Invocation, ...args: string[]): void | Promise<void>;
}

interface Options {
  /** What runs when no word is given. */
  byDefault?: RunCommand;
  /** The message for an unknown word (`expected` is then undefined), or for the wrong number of arguments. */
  explain?: (invocation: Invocation, expected: string[] | undefined) => string;
}

/** Makes a command whose first argument chooses a subcommand. */
export function withSubcommands(
  command: string,
  subcommands: Record<string, Subcommand>,
  {byDefault, explain}: Options = {},
): RunCommand {
  const withHint = (problem: string) => `${problem} See \`bellboard ${command} --help\`.`;
  const hasRest = Object.values(subcommands).some(({takesRest}) => takesRest);
  return (invocation) => {
    if (invocation.args.length === 0 && byDefault) return byDefault(invocation);
    const restCount = hasRest ? invocation.rest.length : 0;
    const [word, ...args] = invocation.args.slice(0, invocation.args.length - restCount);
    const subcommand = Object.entries(subcommands).find(([name]) => name === word)?.[1];
    const expected = subcommand && (subcommand.args ?? []);
    if (!subcommand || args.length !== expected?.length || (restCount > 0 && !subcommand.takesRest)) {
      // A stray argument is not repeated, because it may be a password.
      const problem = subcommand
        ? `${command} ${word} takes no further argument.`
        : `${command} needs one of: ${Object.keys(subcommands).join(', ')}.`;
      throw new UserError(explain?.(invocation, expected) ?? withHint(problem));
    }
    const accepted = ['no-color', ...(subcommand.flags ?? [])];
    const stray = Object.keys(invocation.flags).find((flag) => !accepted.includes(flag));
    if (stray) throw new UserError(withHint(`${command} ${word} has no flag --${stray}.`));
    return subcommand.run(invocation, ...args);
  };
}
