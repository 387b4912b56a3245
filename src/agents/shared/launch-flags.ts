import fs from 'node:fs';
import path from 'node:path';
import {readAllArguments, readCommandLine} from '../../system/process/index.ts';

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

/** Stands before the stored name of a flag that could not be read exactly. */
const INEXACT = '--inexact=';

/** The words that name the conversation to resume, which are never the start of a prompt. */
const RESUME_WORD = /^(?:resume|[\da-f-]{36})$/;

/** A process's arguments, without the program. Off Linux this runs `ps`, and splits them at every space. */
export function readLaunchArguments(pid: number): string[] {
  return (process.platform === 'linux' ? readAllArguments(pid) : readCommandLine(pid).split(' ')).slice(1);
}

/**
 * The flags that the rules allow, each followed by its value. Paths are resolved from `cwd`. Unless `isExact`, the
 * arguments were split at spaces. A flag is then marked as inexact if its value may have a space, or if it may be a
 * word of a prompt.
 */
export function pickFlags(
  args: string[],
  rules: FlagRules,
  cwd: string,
  isExact = process.platform === 'linux',
): string[] {
  const flags: string[] = [];
  const rest = [...args];
  const isValueNext = () => rest[0] !== undefined && !/^--?[a-z]|^--$/i.test(rest[0]);
  let mayBePrompt = false;
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    const [name = '', inline] = word.split(/=(.*)/s);
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule) {
      if (/^(?:--model|-m)$/.test(word) && isValueNext()) rest.shift();
      else if (!isExact && !word.startsWith('-') && !RESUME_WORD.test(word)) mayBePrompt = true;
      continue;
    }
    if (!rule.value && !rule.isPath) {
      if (inline === undefined) flags.push(mayBePrompt ? INEXACT + name : name);
      continue;
    }
    const values = inline === undefined ? rest.splice(0, Number(isValueNext())) : [inline];
    if (!isExact && (mayBePrompt || values.length === 0 || ((rule.isPath || rule.isList) && isValueNext()))) {
      flags.push(INEXACT + name);
      continue;
    }
    if (rule.isList && inline === undefined) while (isValueNext()) values.push(...rest.splice(0, 1));
    for (const value of values.filter((each) => !each.startsWith('-') && (rule.value?.test(each) ?? true)))
      flags.push(name, rule.isPath ? path.resolve(cwd, value) : value);
  }
  return flags;
}

/**
 * The stored flags that can be repeated now, and a sentence for each one that cannot. A flag whose path is gone is left
 * out, because it can keep the agent from starting.
 */
export function checkStoredFlags(stored: string[], rules: FlagRules, cwd: string) {
  const inexact = new Set(stored.filter((word) => word.startsWith(INEXACT)));
  const notes = [...inexact].map(
    (word) => `${word.slice(INEXACT.length)} is left out, because it could not be read exactly.`,
  );
  const flags: string[] = [];
  for (const word of pickFlags(stored, rules, cwd, true)) {
    if (rules[flags.at(-1) ?? '']?.isPath && !fs.existsSync(word))
      notes.push(`${flags.pop()} is left out, because ${word} is missing.`);
    else flags.push(word);
  }
  return {flags, notes};
}
