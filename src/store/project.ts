import type {Reader} from './reader.ts';

/** What a project's `.bellboard.json` may say. It comes with a cloned repository, so it can only label or quieten. */
export interface ProjectSettings {
  label: string | null;
  quiet: boolean;
  problems: string[];
}

/** The settings of the project whose root is `folder`. */
export function readProjectSettings(_folder: string, _reader: Reader): ProjectSettings {
  return {label: null, quiet: false, problems: []};
}
