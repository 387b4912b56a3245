import fs from 'node:fs';
import path from 'node:path';
import {bestEffort, UserError} from '../../core/errors.ts';

/** Windows PowerShell, which every Windows has in the same place. */
export function powershellFile(): string {
  return path.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32/WindowsPowerShell/v1.0/powershell.exe');
}

/**
 * The full path of a program, or undefined when it is not installed. Windows and execa would look in the current folder
 * first, which may be a repository that someone else wrote. This search never looks there.
 */
export function findProgram(program: string): string | undefined {
  const {PATH = '', PATHEXT = '.COM;.EXE;.BAT;.CMD'} = process.env;
  const endings = [...(path.extname(program) ? [''] : []), ...PATHEXT.toLowerCase().split(';')];
  const folders = PATH.split(path.delimiter).map((folder) => folder.replaceAll('"', ''));
  const places = path.isAbsolute(program)
    ? [program]
    : folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, program));
  const files = places.flatMap((place) => endings.map((ending) => place + ending));
  if (program === 'powershell.exe') files.unshift(powershellFile());
  // A Microsoft Store program is a link that `stat` cannot follow.
  return files.find(
    (file) => bestEffort(() => fs.lstatSync(file, {throwIfNoEntry: false})?.isDirectory()) === false,
  );
}

/**
 * What `spawn` needs to start a program from the PATH. npm installs programs as `.cmd` scripts, which only cmd can run.
 * Throws when the program is missing, or when cmd would change an argument.
 */
export function toSpawnCall(program: string, args: string[]): {file: string; args: string[]; shell: boolean} {
  const file = findProgram(program);
  if (file === undefined)
    throw new UserError(`\`${program}\` is not on the PATH. Add its folder, and try again.`);
  if (!/\.(?:cmd|bat)$/i.test(file)) return {file, args, shell: false};
  const words = [file, ...args];
  const unsafe = words.find((word) => /["%\r\n]/.test(word));
  if (unsafe !== undefined)
    throw new UserError(
      `${file} cannot be given ${JSON.stringify(unsafe)} safely. Start \`${program}\` yourself.`,
    );
  // A backslash before the closing quote would escape that quote.
  return {file: words.map((word) => `"${word.replace(/\\+$/, '$&$&')}"`).join(' '), args: [], shell: true};
}
