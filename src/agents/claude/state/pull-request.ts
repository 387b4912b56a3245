import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import {parseJson} from '../../../core/json.ts';
import type {PullRequest} from '../../../core/session.ts';
import type {Reader} from '../../../store/reader.ts';
import type {Transcript} from '../transcript/transcript.ts';

/** By a pull request's URL: what Claude Code last heard from GitHub. */
const cacheSchema = z.lazy(() => z.record(z.string(), z.catch(z.object({state: z.string()}), {state: ''})));

const loadCache = (file: string) => parseJson(fs.readFileSync(file, 'utf8'), cacheSchema);

/** The pull request that Claude Code has linked to the conversation, as it does after `gh pr create`. */
export function findPullRequest(
  {pullRequest}: Transcript,
  configDir: string,
  reader: Reader,
): PullRequest | null {
  if (!pullRequest) return null;
  const cached = reader.read(path.join(configDir, 'gh-pr-status-cache.json'), loadCache)?.[pullRequest.url]
    ?.state;
  // The cache does not say how old an entry is, so only the states that end a pull request are believed.
  const state = cached === 'MERGED' ? 'merged' : cached === 'CLOSED' ? 'closed' : null;
  return {number: pullRequest.number, state};
}
