import fs from 'node:fs';
import path from 'node:path';
import type {Tool} from './desktop.ts';
import {currentDesktop} from './desktops.ts';

/** The programs that this desktop needs and lacks. */
export function missingTools(): Tool[] {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const isInstalled = ({program}: Tool) =>
    folders.some((folder) => fs.existsSync(path.join(folder, program)));
  return currentDesktop()?.tools.filter((tool) => !isInstalled(tool)) ?? [];
}
