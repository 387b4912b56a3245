import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import type {Reader} from '../../../store/reader.ts';
import {loadConfig} from './config-file.ts';
import {hooksFilePath} from '../config-dirs.ts';
import {isOurHook} from '../../shared/our-hook.ts';

export const TRUST_STEP = 'type /hooks in Codex and trust them, or accept when it next starts.';

const hooksSchema = z.lazy(() => {
  const group = z.object({hooks: z.array(z.object({command: z.optional(z.string())}))});
  return z.object({hooks: z.record(z.string(), z.array(group))});
});

export const isOurCommand = (command: string | undefined): boolean => isOurHook(command ?? '', 'codex');

/** Our hooks, each by the keys under which Codex may record its trust: file, event, group and handler. */
function loadOurKeys(file: string): string[][] {
  const {hooks = {}} = parseJson(fs.readFileSync(file, 'utf8').trim(), hooksSchema) ?? {};
  const spellings = [file, hooksFilePath(fs.realpathSync(path.dirname(file)))];
  const positions = Object.entries(hooks).flatMap(([event, groups]) => {
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return groups.flatMap((group, position) =>
      group.hooks.flatMap(({command}, index) =>
        isOurCommand(command) ? `${name}:${position}:${index}` : [],
      ),
    );
  });
  return positions.map((suffix) => spellings.map((spelling) => `${spelling}:${suffix}`));
}

/** Whether Codex has our hooks and the user's consent to run them. Codex skips untrusted hooks silently. */
export function readHookTrust(configDir: string, reader: Reader): 'missing' | 'untrusted' | 'trusted' {
  const ours = reader.read(hooksFilePath(configDir), loadOurKeys) ?? [];
  if (ours.length === 0) return 'missing';
  const trusted = reader.read(path.join(configDir, 'config.toml'), loadConfig)?.trustedHooks ?? [];
  return ours.every((keys) => keys.some((key) => trusted.includes(key))) ? 'trusted' : 'untrusted';
}
