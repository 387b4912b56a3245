import fs from 'node:fs';
import * as z from 'zod/mini';
import {parseJson} from '../core/json.ts';
import {installedFile} from '../store/launcher.ts';
import {dataPath} from '../store/paths.ts';
import {readText, replaceFile} from '../system/files.ts';

const installedSchema = z.object({
  version: z.literal(1),
  build: z.object({version: z.string(), builtAtMs: z.number()}),
  node: z.string(),
  folder: z.string(),
  /** The package's folder that was copied. */
  source: z.optional(z.string()),
  env: z.record(z.string(), z.nullable(z.string())),
});

/** What the launcher runs. */
export type Installed = z.infer<typeof installedSchema>;

/** Undefined before setup. */
export function readInstalled(): Installed | undefined {
  return parseJson(readText(installedFile()) ?? '', installedSchema);
}

/** Records what the launcher now runs. */
export function writeInstalled(installed: Installed): void {
  replaceFile(installedFile(), JSON.stringify(installed));
}

/** Removes the launcher, which silences every hook, and then the copies. */
export function removeInstalled(): void {
  for (const file of [dataPath('bin'), installedFile(), dataPath('copies')])
    fs.rmSync(file, {recursive: true, force: true});
}
