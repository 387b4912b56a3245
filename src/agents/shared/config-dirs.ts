import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import {digest} from '../../core/text.ts';
import {directReader, type Reader} from '../../store/reader.ts';
import {defineRecords} from '../../store/records.ts';
import type {AgentInfo} from '../../core/agent-info.ts';

// `homes` is the stored name of these records.
const knownConfigDirs = defineRecords(
  'homes',
  z.lazy(() => z.object({agent: z.string(), folder: z.string()})),
);

/** The functions that find one agent's config folders. */
export function defineConfigDirs({id, configDirVariable, defaultConfigDir}: AgentInfo) {
  /** The folder that the agent uses under this environment. */
  const resolveConfigDir = (env: NodeJS.ProcessEnv): string =>
    path.resolve(env[configDirVariable] || path.join(os.homedir(), defaultConfigDir));

  /** Every folder that may hold sessions: this environment's, the default one, and the remembered ones. */
  const listConfigDirs = (reader: Reader = directReader): string[] => [
    ...new Set([
      resolveConfigDir(process.env),
      resolveConfigDir({}),
      ...readRememberedConfigDirs(id, reader),
    ]),
  ];

  /** The variables that make the agent use this folder. */
  const toConfigDirEnv = (configDir: string): Record<string, string> =>
    configDir === resolveConfigDir({}) ? {} : {[configDirVariable]: configDir};

  return {resolveConfigDir, listConfigDirs, toConfigDirEnv};
}

/** Remembers one of an agent's folders, so that boards started with another environment list its sessions too. */
export function rememberConfigDir(agent: string, folder: string): void {
  const key = `${agent}-${digest(folder)}`;
  if (knownConfigDirs.peek(key)?.folder !== folder) knownConfigDirs.write(key, {agent, folder});
}

/** The folders of that agent that a hook or `setup` has remembered. */
export function readRememberedConfigDirs(agent: string, reader: Reader = directReader): string[] {
  return [...knownConfigDirs.readAll(reader).values()]
    .filter((dir) => dir.agent === agent)
    .map(({folder}) => folder);
}

/** Forgets the folders that are gone, such as a script's temporary one. A hook remembers a folder again if it comes back. */
export function forgetMissingConfigDirs(): void {
  for (const [key, {folder}] of knownConfigDirs.readAll())
    if (!fs.existsSync(folder)) knownConfigDirs.remove(key);
}
