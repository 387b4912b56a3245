import {RESUMERS} from '../agents/registry.ts';
import type {UsageReport} from '../usage/model/report.ts';

/** The usage view lists no more sessions than this, and each title can cost a read. */
const MAX_TITLES = 500;

/** Fills in the titles of the most expensive sessions. They come from the agents' own files, and are never stored. */
export function addTitles({sessions}: UsageReport): void {
  const listed = sessions.slice(0, MAX_TITLES);
  for (const resumer of RESUMERS) {
    const own = listed.filter(({agent}) => agent === resumer.info.id);
    for (const configDir of new Set(own.map((session) => session.configDir))) {
      const inFolder = own.filter((session) => session.configDir === configDir);
      const titles = resumer.readTitles(
        configDir,
        inFolder.map(({id}) => id),
      );
      for (const [index, session] of inFolder.entries()) session.title = titles[index] ?? null;
    }
  }
}
