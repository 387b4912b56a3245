import {spawn} from 'node:child_process';
import type {Socket} from 'node:net';
import {createInterface} from 'node:readline';
import type {Alert} from '../../../core/alert.ts';
import {firstLine} from '../../../core/text.ts';
import {livenessOf, processRef} from '../../../system/process.ts';
import {run} from '../../../system/run.ts';
import {outputOf} from '../../ask.ts';
import {busString, callBus, UTF8_ENV} from '../bus.ts';
import type {Receipt, Way} from '../way.ts';

const SERVICE = 'org.freedesktop.Notifications';
const TIMEOUT_MS = 5000;

/** A banner that jumps when clicked. notify-send stays for as long as it shows, to hear of the click. */
export const notifySend: Way = {
  name: 'notify-send',
  async deliver(alert, context) {
    const {shown} = context;
    const args = [
      '--print-id',
      '--app-name=bellboard',
      `--urgency=${alert.level === 'need' ? 'critical' : 'normal'}`,
      '--hint=boolean:suppress-sound:true',
      ...(shown ? [`--replace-id=${shown.id}`] : []),
      ...(alert.session ? ['--action=default=Jump'] : []),
    ];
    // notify-send reads backslashes in the body as C does.
    const body = (await bodyOf(alert)).replaceAll('\\', '\\\\');
    // Unlike SIGINT, this leaves the banner for the new one to replace.
    signalWaiter(shown, 'SIGTERM');
    return startNotifySend([...args, '--', alert.title, body], () => context.onClick());
  },
  withdraw,
};

/** The same banner without the click, for where notify-send is missing or older than 0.7.10. */
export const busBanner: Way = {
  name: 'gdbus',
  async deliver(alert, {shown}) {
    const hints = `{'urgency': <byte ${alert.level === 'need' ? 2 : 1}>, 'suppress-sound': <true>}`;
    const texts = ['', alert.title, await bodyOf(alert)].map(busString);
    const args = [busString('bellboard'), `uint32 ${shown?.id ?? 0}`, ...texts, '@as []', hints, 'int32 -1'];
    const id = /uint32 (\d+)/.exec(outputOf(await callBus(run, SERVICE, 'Notify', {args})))?.[1];
    return id ? {id} : undefined;
  },
  withdraw,
};

async function withdraw(shown: Receipt): Promise<void> {
  await callBus(run, SERVICE, 'CloseNotification', {args: [`uint32 ${shown.id}`]});
  // This closes the banner too, which serves where gdbus is missing.
  signalWaiter(shown, 'SIGINT');
}

function signalWaiter(shown: Receipt | undefined, signal: NodeJS.Signals): void {
  try {
    if (shown?.waiter && livenessOf(shown.waiter) === 'alive') process.kill(shown.waiter.pid, signal);
  } catch {
    // It ended just now, with its banner.
  }
}

/** Nearly every server reads a body as markup, so it is escaped unless this one says that it does not. */
async function bodyOf({body}: Alert): Promise<string> {
  if (!/[&<>]/.test(body)) return body;
  const {ok, stdout} = await callBus(run, SERVICE, 'GetCapabilities');
  if (ok && !stdout.includes("'body-markup'")) return body;
  return body.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function startNotifySend(args: string[], onClick: () => void): Promise<Receipt | undefined> {
  return new Promise((resolve, reject) => {
    // Into a pipe, it would print the banner's id only when it exits.
    const child = spawn('stdbuf', ['-oL', 'notify-send', ...args], {
      env: {...process.env, ...UTF8_ENV},
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const waiter = child.pid ? processRef(child.pid) : undefined;
    const timer = setTimeout(() => {
      child.kill('SIGKILL');
      reject(new Error('notify-send did not answer in time'));
    }, TIMEOUT_MS);
    let complaint = '';

    child.stderr.on('data', (text: Buffer) => (complaint ||= firstLine(text.toString())));
    createInterface({input: child.stdout}).on('line', (line) => {
      if (line === 'default') onClick();
      // Some versions print 0 for a banner that was not shown, and then fail.
      if (!/^[1-9]\d*$/.test(line)) return;
      clearTimeout(timer);
      for (const handle of [child, child.stdout as Socket, child.stderr as Socket]) handle.unref();
      resolve({id: line, waiter});
    });
    child.on('error', reject).on('close', (code) => {
      clearTimeout(timer);
      if (code === 0) resolve(undefined);
      else
        reject(
          new Error(
            `notify-send ${code === 127 ? 'is not installed' : `failed: ${complaint || `exit ${code}`}`}`,
          ),
        );
    });
  });
}
