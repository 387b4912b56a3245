import {isObject} from '../../../core/json.ts';
import type {Answer, Offer} from '../../../core/request.ts';
import {cleanLine} from '../../../core/text.ts';
import {describe, type Description} from './describe.ts';

/** The tool with which the model asks for more access than its sandbox has. It fires no PermissionRequest hook. */
export const PERMISSIONS_TOOL = 'request_permissions';
/** Its name on the board. */
export const PERMISSIONS_LABEL = 'Permissions';

export const PERMISSIONS_OFFER: Offer = {
  kind: 'rule',
  text: 'Grant these permissions for the rest of this session',
};

/** The request, from the tool's input or the daemon's parameters. Each permission gets a field of its own. */
export function describePermissions({reason, permissions, ...others}: Record<string, unknown>): Description {
  const wanted = listValues(isObject(permissions) ? permissions : {permissions}, '');
  const summary =
    typeof reason === 'string' && reason ? reason : wanted.map((pair) => pair.join(': ')).join(', ');
  const {fields} = describe(PERMISSIONS_LABEL, {reason, ...others});
  return {
    ...describe(PERMISSIONS_LABEL, {}),
    summary: cleanLine(summary),
    fields: [...fields, ...wanted.map(([name, value]) => ({name, value}))],
  };
}

/** Each value with the path of names that leads to it, such as `fileSystem.write`. A list gives one for each item. */
function listValues(value: unknown, name: string): [string, string][] {
  if (value === null || value === undefined) return [];
  const textOf = (item: unknown) => (typeof item === 'string' ? item : JSON.stringify(item));
  if (Array.isArray(value)) return value.map((item) => [name, textOf(item)]);
  if (!isObject(value)) return [[name, textOf(value)]];
  return Object.entries(value).flatMap(([key, inner]) => listValues(inner, name ? `${name}.${key}` : key));
}

/** The daemon takes the permissions that are granted, so a denial grants none. */
export function encodePermissions(permissions: Record<string, unknown>, answer: Answer): object {
  if (answer.decision !== 'allow') return {permissions: {}, scope: 'turn'};
  return {permissions, scope: answer.offers?.length ? 'session' : 'turn'};
}
