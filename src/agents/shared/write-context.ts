import {diffFiles} from '../../approvals/model/diff.ts';
import type {RequestBody, RequestContext} from '../../core/request.ts';
import {inspectFile} from '../../system/inspect-file.ts';
import {lossWarnings, MAX_READ_BYTES} from './file-warnings.ts';
import {type Folders, pathWarnings, resolvePath} from './paths.ts';

/** The warnings for a file that is written whole, and the diff if it replaces one. */
export function writeContext(
  {path, content}: RequestBody & {type: 'file'},
  folders: Folders,
): RequestContext {
  const resolved = resolvePath(path, folders);
  const old = inspectFile(resolved.target, MAX_READ_BYTES);
  return {
    path: resolved.name,
    warnings: [...pathWarnings(resolved, 'write'), ...lossWarnings('overwrite', resolved.targetName, old)],
    files: old.kind === 'text' ? [{title: resolved.name, diff: diffFiles(old.text, content)}] : undefined,
  };
}
