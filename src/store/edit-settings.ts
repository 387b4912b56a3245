import {applyEdits, modify} from 'jsonc-parser';
import {readText, replaceFile} from '../system/files.ts';
import {configPath} from './paths.ts';

/** Sets one key of `config.json`, or removes it for undefined, and keeps the rest of the text. */
export function writeSetting(key: string[], value: unknown): void {
  const file = configPath('config.json');
  const text = readText(file) ?? '{}\n';
  replaceFile(
    file,
    applyEdits(text, modify(text, key, value, {formattingOptions: {insertSpaces: true, tabSize: 2}})),
  );
}
