import type {Run, RunResult} from '../../system/run.ts';

/** GLib's tools refuse or garble text outside the locale's character set. */
export const UTF8_ENV = {LC_ALL: 'C.UTF-8'};

/** Calls a method on the session bus. `args` are in GVariant's text form; the object's path follows from the name. */
export function callBus(
  ask: Run,
  name: string,
  method: string,
  {args = [] as string[], child = ''} = {},
): Promise<RunResult> {
  const target = ['-d', name, '-o', `/${name.replaceAll('.', '/')}${child}`, '-m', `${name}.${method}`];
  return ask('gdbus', ['call', '--session', ...target, ...args], {env: UTF8_ENV});
}

/** A string in GVariant's text form. */
export function busString(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}
