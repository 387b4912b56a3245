import fs from 'node:fs';
import {codeOf} from '../../core/errors.ts';

/** libuv's `UV_FS_O_EXLOCK`, which Node does not export. It opens a file only if no other process has it open. */
const OPEN_EXCLUSIVELY = 0x1000_0000;

/** Whether some process has the file open. When that cannot be told, the answer is true. Windows only. */
export function isFileInUse(file: string): boolean {
  try {
    fs.closeSync(fs.openSync(file, fs.constants.O_RDONLY | OPEN_EXCLUSIVELY));
    return false;
  } catch (error) {
    return codeOf(error) !== 'ENOENT';
  }
}
