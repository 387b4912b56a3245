// KWin tells only its own scripts about windows, so each question is a script that sends its answer back over D-Bus.
import {randomUUID} from 'node:crypto';
import path from 'node:path';
import {SECOND_MS} from '../../core/time.ts';
import {statePath} from '../../store/paths.ts';
import {makeFolder, removeFile, replaceFile} from '../../system/files.ts';
import {withDeadline} from '../../system/timing.ts';
import {type BusCall, BusRefusal, findBusAddress, openBus} from './bus.ts';

const ANSWER_TIMEOUT_MS = 3 * SECOND_MS;
const ANSWER_INTERFACE = 'bellboard.KWin';
const SCRIPTING = {destination: 'org.kde.KWin', path: '/Scripting', interface: 'org.kde.kwin.Scripting'};

/** Plasma 6 says "window" where Plasma 5 says "client". */
const PRELUDE = `const windows = workspace.windowList ? workspace.windowList() : workspace.clientList();
const ACTIVE = workspace.windowList ? 'activeWindow' : 'activeClient';`;

/** What waits for each script's answer, by the script's name. */
const waiting = new Map<string, (answer: string) => void>();
/** KWin numbers a script by how many are loaded, so two that overlap can get the same number. */
let lastRun = Promise.resolve('');

/**
 * Runs JavaScript statements in KWin, and gives what they return as JSON. Empty when that failed.
 * They can use `windows`, the list of all windows, and `workspace[ACTIVE]`, the window that has the keyboard.
 */
export function runKwinScript(statements: string): Promise<string> {
  lastRun = lastRun.then(() => runScript(statements)).catch(() => '');
  return lastRun;
}

async function runScript(statements: string): Promise<string> {
  const bus = await openBus(findBusAddress());
  await bus.subscribe(ANSWER_INTERFACE, 'Answer', ({body: [name, answer] = []}) =>
    waiting.get(String(name))?.(String(answer)),
  );
  const {destination: ownName} = await bus.call({interface: 'org.freedesktop.DBus', member: 'GetId'});
  const name = `bellboard-${randomUUID()}`;
  const file = statePath('cache', `${name}.js`);
  const address = [ownName, '/', ANSWER_INTERFACE, 'Answer', name]
    .map((word) => JSON.stringify(word))
    .join(', ');
  const answer = new Promise<string>((resolve) => waiting.set(name, resolve));
  try {
    makeFolder(path.dirname(file));
    replaceFile(file, `${PRELUDE}\ncallDBus(${address}, JSON.stringify((() => {${statements}})()));`);
    const {body: [id] = []} = await bus.call({
      ...SCRIPTING,
      member: 'loadScript',
      signature: 'ss',
      body: [file, name],
    });
    const run: BusCall = {...SCRIPTING, interface: 'org.kde.kwin.Script', member: 'run'};
    await bus.call({...run, path: `/Scripting/Script${Number(id)}`}).catch((error: unknown) => {
      if (!(error instanceof BusRefusal)) throw error;
      // This is its path in Plasma 5.
      return bus.call({...run, path: `/${Number(id)}`});
    });
    return await withDeadline(answer, ANSWER_TIMEOUT_MS);
  } finally {
    waiting.delete(name);
    removeFile(file);
    await bus.call({...SCRIPTING, member: 'unloadScript', signature: 's', body: [name]});
  }
}
