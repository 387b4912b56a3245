import {watchWith} from './live-reader.ts';
import {CLAIM, claims, ensureSidecar} from './sidecar.ts';

/**
 * For a process that stays, such as a board or a waiting hook: starts the sidecar again whenever it is killed.
 * One that left by itself has removed its claim, and is not called back.
 */
export function superviseSidecar(): {stop(): void} {
  return watchWith((reader) => {
    const claim = claims.read(CLAIM, reader);
    if (claim && !claim.dismissed && reader.liveness(claim.process) === 'dead') ensureSidecar();
  });
}
