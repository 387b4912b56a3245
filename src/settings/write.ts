import {UserError} from '../core/errors.ts';
import {readLenientJson} from '../core/json-text.ts';
import {SIZE_LIMITS} from '../core/size-limits.ts';
import {withSetting} from './model/edit.ts';
import {editUserFile, readUserFile} from '../system/user-file.ts';
import {withLock} from '../store/lock.ts';
import {statePath} from '../store/paths.ts';
import {settingsFile} from './read.ts';

/**
 * Sets one key of `config.json`, or removes it for undefined, and keeps the rest of the text.
 * Throws `UserError` for a bad value, and for a file that is broken or of a newer version.
 */
export function writeSetting(key: string[], value: unknown): void {
  const file = settingsFile();
  withLock(statePath('settings.lock'), () =>
    editUserFile(file, SIZE_LIMITS.settingsBytes, (text) => {
      if (text === undefined && value === undefined) return undefined;
      const edited = withSetting(file, text ?? '', key, value);
      if (Buffer.byteLength(edited) > SIZE_LIMITS.settingsBytes)
        throw new UserError(`${file}: it would grow past 1 MiB.`);
      return edited;
    }),
  );
}

/** What `config.json` says, valid or not. Throws `UserError` when it is no JSON. */
export function readSettingsData(): Record<string, unknown> {
  return readLenientJson(settingsFile(), readUserFile(settingsFile(), SIZE_LIMITS.settingsBytes) ?? '');
}
