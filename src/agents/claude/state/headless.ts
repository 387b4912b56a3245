import type {StatusFile} from './status-file.ts';

/**
 * Whether a run is a script's. Only positive evidence counts.
 * Remote Control shares the entry point of scripts, but has a person behind it.
 */
export function isUnattended(entrypoint: string | undefined, file: StatusFile | undefined): boolean {
  return (entrypoint?.startsWith('sdk-') ?? false) && !file?.bridgeSessionId;
}
