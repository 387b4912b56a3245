// macOS refuses Apple events from a command that terminal-notifier starts, so a click only leaves a file, and the sidecar jumps.
import fs from 'node:fs';
import path from 'node:path';
import {bestEffort} from '../../core/errors.ts';
import type {Service} from '../../core/service.ts';
import type {Session} from '../../core/session.ts';
import {watchWith} from '../../store/live-reader.ts';
import {log} from '../../store/log.ts';
import {jumpTo} from '../jump.ts';
import {clickFile} from './backends/macos.ts';
import {SELFCHECK_SESSION_ID} from './backend.ts';

/** Jumps to the session of a banner that was clicked, and logs a failure. */
export async function jumpFromBanner(session: Session | null | undefined): Promise<void> {
  const result = session && (await jumpTo(session));
  if (result?.reached === 'none') log('fault', `click on a banner: ${result.message}`, session?.label);
}

/** The sidecar's service for clicks on terminal-notifier's banners. */
export function startBannerClicks(): Service {
  let sessions: Session[] = [];
  let watcher: {stop(): void} | undefined;
  const folder = path.dirname(clickFile('any'));

  function takeClick(file: string): void {
    if (file === clickFile(SELFCHECK_SESSION_ID)) return;
    // The click's command also tries to remove the file, and only the process that succeeds may jump.
    fs.unlinkSync(file);
    void jumpFromBanner(sessions.find(({id}) => clickFile(id) === file));
  }

  return {
    update(board) {
      sessions = board.sessions;
      if (process.platform !== 'darwin') return;
      watcher ??= watchWith((reader) => {
        for (const name of reader.list(folder)) bestEffort(() => takeClick(path.join(folder, name)));
      });
    },
    stop: () => watcher?.stop(),
  };
}
