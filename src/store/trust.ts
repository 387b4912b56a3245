// What `bellboard selfcheck` found to report success, or to give an answer, that was not true. A method that fails with
// an error needs no record, because its caller sees the error and goes on to the next method.
import * as z from 'zod/mini';
import {defineRecords} from './records.ts';

/** One way to provide a capability. The capability `sound` has the method `paplay on X11`, for example. */
export interface Method {
  capability: string;
  name: string;
}

export const FILE_EVENTS: Method = {capability: 'file events', name: "the system's file watcher"};

const distrusted = defineRecords(
  'distrusted',
  z.lazy(() => z.object({capability: z.string(), name: z.string()})),
);
const assumed = new Map<string, boolean>();
const keyOf = ({capability, name}: Method) => `${capability} ${name}`;

/** Reads the record at each call, so a running sidecar or board follows a self-check at once. */
export function isTrusted(method: Method): boolean {
  return assumed.get(keyOf(method)) ?? distrusted.peek(keyOf(method)) === undefined;
}

export function listDistrusted(): Method[] {
  return [...distrusted.readAll().values()];
}

export function saveTrust(method: Method, works: boolean): void {
  assumed.delete(keyOf(method));
  if (works) distrusted.remove(keyOf(method));
  else distrusted.write(keyOf(method), method);
}

/** Changes what `isTrusted` says in this process alone, so that a self-check can try a method before it saves anything. */
export function assumeTrust(method: Method, works: boolean): void {
  assumed.set(keyOf(method), works);
}
