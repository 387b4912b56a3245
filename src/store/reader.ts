import {listFolder} from '../system/files.ts';
import {isSuspended, type Liveness, livenessOf, type ProcessRef} from '../system/process.ts';

/** Turns a file into a value. `previous` is what it last gave for that file: for tails, and for torn reads. */
export type Load<T> = (file: string, previous: T | undefined) => T | undefined;

/**
 * How the feed's sources look at the world. A live reader remembers each result until that file, folder or
 * process changes, and then has the sources run again. So a source is a plain function, and watches nothing itself.
 */
export interface Reader {
  /** `load` must be one and the same function on every pass. Gives undefined when it throws. */
  read<T>(file: string, load: Load<T>): T | undefined;
  list(folder: string): string[];
  liveness(ref: ProcessRef): Liveness;
  isSuspended(ref: ProcessRef): boolean;
  /** Asks for another pass at that time, for what changes by the clock alone. */
  wakeAt(atMs: number): void;
}

/** A reader for one look, which remembers nothing. */
export const directReader: Reader = {
  read(file, load) {
    try {
      return load(file, undefined);
    } catch {
      return undefined;
    }
  },
  list(folder) {
    try {
      return listFolder(folder);
    } catch {
      return [];
    }
  },
  liveness: livenessOf,
  isSuspended,
  wakeAt() {},
};
