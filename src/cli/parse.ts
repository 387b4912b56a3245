import {parseArgs} from 'node:util';
import {UserError} from '../core/errors.ts';
import type {CommandSpec, Invocation} from '../core/command.ts';

/** Reads a command's arguments. Every command also takes `--help` and `--no-color`. */
export function parseInvocation(spec: CommandSpec, argv: string[]): Invocation {
  if (argv.length === 0) return {args: [], rest: [], flags: {}};
  const options: Record<string, {type: 'string' | 'boolean'; short?: string}> = {
    help: {type: 'boolean', short: 'h'},
    'no-color': {type: 'boolean'},
  };
  for (const [name, {value}] of Object.entries(spec.flags ?? {}))
    options[name] = {type: value ? 'string' : 'boolean'};
  const {values, positionals, tokens} = parseArgs({args: argv, options, strict: false, tokens: true});

  const refuse = (problem: string) => new UserError(`${problem} See \`bellboard ${spec.name} --help\`.`);
  for (const token of tokens) {
    if (token.kind === 'positional' && !spec.args)
      throw refuse(`${spec.name} takes no argument, but got "${token.value}".`);
    if (token.kind !== 'option') continue;
    const type = Object.hasOwn(options, token.name) ? options[token.name]?.type : undefined;
    if (!type) throw refuse(`${spec.name} has no flag ${token.rawName}.`);
    if (type === 'string' && token.value === undefined) throw refuse(`${token.rawName} needs a value.`);
    if (type === 'boolean' && token.value !== undefined) throw refuse(`${token.rawName} takes no value.`);
  }
  const end = tokens.find(({kind}) => kind === 'option-terminator');
  return {args: positionals, rest: end ? argv.slice(end.index + 1) : [], flags: values};
}
