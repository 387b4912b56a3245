import type {RequestWarning} from '../../core/request.ts';
import {countLineBreaks, plural} from '../../core/text.ts';
import type {FileContent} from '../../system/inspect-file.ts';
import {type Folders, pathWarnings, resolvePath} from './paths.ts';

/** How much is read from disk for one request. */
export const MAX_READ_BYTES = 4 * 1024 * 1024;

/** Warns that what is at this path will be lost. */
export function lossWarnings(
  flag: 'overwrite' | 'delete',
  name: string,
  content: FileContent,
): RequestWarning[] {
  if (content.kind === 'missing') return [];
  return [{flag, text: `This will ${flag} ${name}, ${describeContent(content)}.`}];
}

/** Warns that a change is shown without the file around it. */
export function notComparedWarning(name: string, content: FileContent): RequestWarning {
  const text =
    content.kind === 'text'
      ? `This change could not be placed in ${name}, so it is shown without line numbers.`
      : `This change is shown without line numbers or the rest of ${name}, ${describeContent(content)}.`;
  return {flag: 'not-compared', text};
}

/** The warnings for a change that is shown only as a tool's raw input. They also keep a private file's lines off the phone. */
export function rawChangeWarnings(files: string[], folders: Folders): RequestWarning[] {
  return files.flatMap((file) => {
    const resolved = resolvePath(file, folders);
    const text = `This change is shown without the rest of ${resolved.name}.`;
    return [...pathWarnings(resolved, 'write'), {flag: 'not-compared', text}];
  });
}

function describeContent(content: FileContent): string {
  switch (content.kind) {
    case 'text': {
      const {text} = content;
      if (text === '') return 'which is empty';
      return `which has ${plural(countLineBreaks(text) + Number(!text.endsWith('\n')), 'line')}`;
    }
    case 'binary':
      return `a binary file of ${plural(content.bytes, 'byte')}`;
    case 'large':
      return `which is too large to show (${(content.bytes / 1e6).toFixed(1)} MB)`;
    case 'special':
      return 'which is not a regular file';
    case 'unreadable':
      return 'which could not be read';
    case 'missing':
      return 'which does not exist';
  }
}
