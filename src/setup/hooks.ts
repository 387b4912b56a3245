import fs from 'node:fs';
import {isDeepStrictEqual} from 'node:util';
import * as z from 'zod/mini';
import type {HookEntry} from '../agents/agent.ts';
import {UserError} from '../core/errors.ts';
import {checkJsonObject, type JsonPath, nodeAt, valueAt} from '../core/json-text.ts';
import {isOnThisMachine} from './hook-command.ts';
import {removeAt, setAt} from './edit-json.ts';
import {findHookLauncher, type HookCommand} from '../agents/shared/our-hook.ts';

const groupSchema = z.object({matcher: z.optional(z.string()), hooks: z.array(z.unknown())});
const handlerSchema = z.looseObject({
  command: z.string(),
  args: z.catch(z.optional(z.array(z.string())), undefined),
});

/** A handler in an agent's hooks file. `launcher` is set when it is bellboard's. */
interface RegisteredHandler {
  event: string;
  matcher: string | undefined;
  path: JsonPath;
  handler: unknown;
  launcher: string | undefined;
}

function listHandlers(text: string): RegisteredHandler[] {
  return Object.entries(valueAt(text, ['hooks']) ?? {}).flatMap(([event, groups]) =>
    (Array.isArray(groups) ? groups : []).flatMap((group, groupIndex) => {
      const {matcher, hooks = []} = groupSchema.safeParse(group).data ?? {};
      return hooks.map((handler, index) => ({
        event,
        matcher: matcher || undefined,
        path: ['hooks', event, groupIndex, 'hooks', index],
        handler,
        launcher: findHookLauncher(handlerSchema.safeParse(handler).data ?? {command: ''}),
      }));
    }),
  );
}

function removeHandlers(text: string, handlers: RegisteredHandler[], original: string): string {
  // The last handler goes first, so that the paths of the others stay valid.
  return handlers.reduceRight((edited, {path}) => {
    const isAlone = nodeAt(edited, path.slice(0, -1))?.children?.length === 1;
    return removeAt(edited, isAlone ? path.slice(0, -2) : path, original);
  }, text);
}

function expectType(file: string, text: string, path: JsonPath, type: 'object' | 'array'): void {
  const found = nodeAt(text, path)?.type ?? type;
  if (found !== type) throw new UserError(`${file}: "${path.join('.')}" must be an ${type}, not ${found}.`);
}

/** Makes our hooks in `text` exactly `entries`. An existing hook keeps its position, and a new hook goes last. */
export function withHooks(
  file: string,
  text: string,
  original: string,
  entries: HookEntry[],
  command: HookCommand,
): string {
  checkJsonObject(file, text);
  expectType(file, text, ['hooks'], 'object');
  // A launcher that does not exist here belongs to another machine that shares this file. Its hooks do nothing here.
  const ours = new Set(
    listHandlers(text).filter(
      ({launcher}) => launcher && (launcher === findHookLauncher(command) || fs.existsSync(launcher)),
    ),
  );
  let edited = text;
  for (const {event, matcher, options} of entries) {
    expectType(file, text, ['hooks', event], 'array');
    const handler = {type: 'command', ...command, ...options};
    const known = [...ours].find((other) => other.event === event && other.matcher === matcher);
    if (known) {
      ours.delete(known);
      if (!isDeepStrictEqual(known.handler, handler)) edited = setAt(edited, known.path, handler);
    } else {
      edited = setAt(edited, ['hooks', event, Infinity], {matcher, hooks: [handler]});
    }
  }
  return removeHandlers(edited, [...ours], original);
}

/** Removes bellboard's hooks, except those of another machine that shares the file. */
export function withoutHooks(file: string, text: string, original: string): string {
  checkJsonObject(file, text);
  const listOurs = (from: string) =>
    listHandlers(from).filter(({launcher}) => launcher && isOnThisMachine(launcher));
  // The backup itself has hooks of ours when it was taken after an earlier setup.
  return removeHandlers(text, listOurs(text), removeHandlers(original, listOurs(original), '{}'));
}

/** The events for which `text` has a hook that runs the same launcher as `command`. */
export function listHookedEvents(text: string, command: HookCommand): string[] {
  const launcher = findHookLauncher(command);
  return listHandlers(text).flatMap((found) => (found.launcher === launcher ? [found.event] : []));
}

/** Whether an edit gave someone else's hook another position. */
export function movesOtherHooks(before: string, after: string): boolean {
  const positions = (text: string) =>
    listHandlers(text).flatMap(({launcher, path}) => (launcher ? [] : [path]));
  return !isDeepStrictEqual(positions(before), positions(after));
}
