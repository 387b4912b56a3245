import path from 'node:path';
import * as z from 'zod/mini';
import {messageOf} from '../core/errors.ts';
import {readLenientJson} from '../core/json-text.ts';
import {SIZE_LIMITS} from '../core/size-limits.ts';
import {remedyFor} from './model/problems.ts';
import {cleanLine} from '../core/text.ts';
import {readUserFile} from '../system/user-file.ts';
import {isTransientError, type Reader} from '../store/reader.ts';

/** What a project's `.bellboard.json` may say. It comes with a cloned repository, so it can only label or quieten. */
export interface ProjectSettings {
  label: string | null;
  quiet: boolean;
  problems: string[];
}

const NONE: ProjectSettings = {label: null, quiet: false, problems: []};
const MAX_LABEL_LENGTH = 60;

const projectSchema = z.strictObject(
  {label: z.optional(z.string()), quiet: z.optional(z.boolean())},
  'A project can set only "label" and "quiet".',
);

function load(file: string): ProjectSettings {
  try {
    const text = readUserFile(file, SIZE_LIMITS.settingsBytes);
    if (text === undefined) return NONE;
    const data = readLenientJson(file, text);
    const problems = (projectSchema.safeParse(data).error?.issues ?? []).map((issue) => {
      const key = issue.code === 'unrecognized_keys' ? issue.keys[0] : issue.path[0];
      return cleanLine(`${file}: "${cleanLine(String(key), 40)}" is ignored. ${remedyFor(issue)}`);
    });
    const label = typeof data.label === 'string' ? cleanLine(data.label, MAX_LABEL_LENGTH) : '';
    return {label: label || null, quiet: data.quiet === true, problems};
  } catch (error) {
    if (isTransientError(error)) throw error;
    return {...NONE, problems: [cleanLine(messageOf(error))]};
  }
}

/** The settings of the project whose root is `folder`. */
export function readProjectSettings(folder: string, reader: Reader): ProjectSettings {
  return reader.read(path.join(folder, '.bellboard.json'), load) ?? NONE;
}
