import path from 'node:path';
import {readArguments, readCommandLine} from '../../system/process/index.ts';

/** A flag that may be repeated. Without `value` and `isPath` it takes no value. */
export interface FlagRule {
  /** The values that may be repeated. */
  value?: RegExp;
  isPath?: true;
  /** It takes every word up to the next flag. */
  isList?: true;
}

/** An agent's allowlist of launch flags, by name. */
export type FlagRules = Record<string, FlagRule>;

/** A process's arguments, without the program. Off Linux this runs `ps`, and splits them at every space. */
export function readLaunchArguments(pid: number): string[] {
  return (process.platform === 'linux' ? readArguments(pid) : readCommandLine(pid).split(' ')).slice(1);
}

/**
 * The flags that the rules allow, each followed by its value. Paths are resolved from `cwd`. Unless `isExact`, the
 * arguments were split at spaces, so the search ends at the first word that may belong to a prompt.
 */
export function pickFlags(
  args: string[],
  rules: FlagRules,
  cwd: string,
  isExact = process.platform === 'linux',
): string[] {
  const flags: string[] = [];
  const rest = [...args];
  const takeValue = () => (rest[0]?.startsWith('-') === false ? rest.splice(0, 1) : []);
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    const [name = '', inline] = word.split(/=(.*)/s);
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule && !isExact && !name.startsWith('-')) break;
    if (!rule) continue;
    if (!rule.value && !rule.isPath) {
      if (inline === undefined) flags.push(name);
      continue;
    }
    const values = inline === undefined ? takeValue() : [inline];
    if (rule.isList && inline === undefined)
      while (rest[0]?.startsWith('-') === false) values.push(...takeValue());
    for (const value of values.filter((each) => !each.startsWith('-') && (rule.value?.test(each) ?? true)))
      flags.push(name, rule.isPath ? path.resolve(cwd, value) : value);
  }
  return flags;
}
