import fs from 'node:fs';
import path from 'node:path';
import type {Check} from '../../../core/check.ts';
import {messageOf} from '../../../core/errors.ts';
import {plural} from '../../../core/text.ts';
import {directReader} from '../../../store/reader.ts';
import {listFolder, readText, unlessMissing} from '../../../system/files.ts';
import type {Installer} from '../../agent.ts';
import {eventsFile, listConfigDirs, readWorkspace, sessionsFolder} from '../files.ts';
import {info} from '../info.ts';
import {readActivity} from '../state/events.ts';
import {entriesFile, findOpenSessions} from '../state/open-sessions.ts';

const {id, name} = info;

export const installer: Installer = {
  id,
  name,
  // Editors also create this folder, so it takes a file of the CLI's own to show that the CLI is used.
  findConfigDirs: () =>
    listConfigDirs().filter((dir) =>
      [sessionsFolder(dir), path.join(dir, 'config.json')].some(fs.existsSync),
    ),
  check: async (configDir) => [checkFiles(configDir)],
};

/** Reads the files as the board does, but reports what fails. */
function checkFiles(configDir: string): Check {
  try {
    readText(entriesFile(configDir));
    listFolder(path.join(configDir, 'logs'));
    const newest = findNewestSession(configDir);
    if (newest) fs.accessSync(eventsFile(configDir, newest), fs.constants.R_OK);
    if (newest && !isUnderstood(configDir, newest)) {
      const text = `The files of its latest session are in a format that bellboard does not know: ${path.dirname(eventsFile(configDir, newest))}.`;
      return {name, level: 'fault', text, repair: 'Upgrade bellboard and Copilot CLI.'};
    }
    const count = findOpenSessions(configDir, directReader).open.length;
    const proof = newest
      ? `Its files can be read, and show ${plural(count, 'open session')}.`
      : 'It has no conversation yet.';
    return {name, level: 'ok', text: `Found in ${configDir}, with nothing to install. ${proof}`};
  } catch (error) {
    const text = `Its files cannot be read, so its sessions are missing: ${messageOf(error)}`;
    return {name, level: 'fault', text, repair: `Make ${configDir} and all in it readable for this user.`};
  }
}

function findNewestSession(configDir: string): string | undefined {
  let newest: {session: string; atMs: number} | undefined;
  for (const session of listFolder(sessionsFolder(configDir))) {
    const atMs = unlessMissing(() => fs.statSync(eventsFile(configDir, session)).mtimeMs) ?? 0;
    if (atMs > (newest?.atMs ?? 0)) newest = {session, atMs};
  }
  return newest?.session;
}

function isUnderstood(configDir: string, session: string): boolean {
  const activity = readActivity(eventsFile(configDir, session), directReader);
  const hasEvents = !!activity && (activity.hasSeenStart || activity.promptedAtMs !== undefined);
  return hasEvents && !!readWorkspace(configDir, session, directReader);
}
