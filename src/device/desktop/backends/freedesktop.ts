import type {Alert} from '../../../core/alert.ts';
import {messageOf} from '../../../core/errors.ts';
import {cleanLine} from '../../../core/text.ts';
import type {DesktopEnv} from '../../../store/sidecar/env.ts';
import {runOrThrow} from '../../../system/run.ts';
import type {BannerBackend, NotificationHandle} from '../backend.ts';
import {type Bus, BusGone, type BusMessage, BusRefusal, findBusAddress, openBus, queryBus} from '../bus.ts';

const SERVICE = 'org.freedesktop.Notifications';
const BUS = 'org.freedesktop.DBus';
const URGENCY = {need: 2, done: 1, notice: 1};

/** What a click on each of this process's banners does, by `clickKey`. */
const clickHandlers = new Map<string, () => void>();
const clickKey = (uniqueName: string | undefined, id: unknown) => `${uniqueName} ${String(id)}`;

/** A banner from the desktop's notification server. It jumps when clicked, and can be replaced and withdrawn. */
export const dbusBanner: BannerBackend = {
  name: 'D-Bus',
  isClickable: true,
  check: async (env) => (await findServer(env)).name,
  async deliver(alert, {shown, onClick}) {
    // Asking first also means that no banner is queued for a frozen server, which would show it too late.
    const {bus, server, name} = await findServer(process.env);
    await bus.subscribe(SERVICE, 'ActionInvoked', onAction);
    const isSameServer =
      shown?.server?.busId === server.busId && shown.server.uniqueName === server.uniqueName;
    const replacedId = isSameServer ? Number(shown.id) : 0;
    const id = await notify(bus, alert, replacedId)
      .catch((error: unknown) => {
        // A server may refuse to replace a banner that another connection asked for.
        if (error instanceof BusRefusal && replacedId !== 0) return notify(bus, alert, 0);
        throw error;
      })
      .catch(explainFailure);
    clickHandlers.delete(clickKey(server.uniqueName, replacedId));
    clickHandlers.set(clickKey(server.uniqueName, id), onClick);
    return {deliveredBy: name, handle: {id: String(id), server}};
  },
  withdraw,
};

const FIXED_TITLES = {
  need: 'A session needs you',
  done: 'A turn has finished',
  notice: 'bellboard has a notice',
};

/** Other users can read a program's arguments, so this banner says nothing about the session. */
const fixedTextBanner: BannerBackend = {
  name: 'notify-send',
  warning:
    'They name no session, because this version of Node cannot reach your D-Bus socket. Use Node 22 or later.',
  async check(env) {
    await runOrThrow('notify-send', ['--version'], {env});
  },
  async deliver({level}) {
    const args = ['--app-name=bellboard', FIXED_TITLES[level], 'Run bellboard for the details.'];
    await runOrThrow('notify-send', args);
  },
};

/** The banner backends for a Linux desktop, the best first. */
export function linuxBanners(env: DesktopEnv): BannerBackend[] {
  // Node 20 pads the name of an abstract socket with zeros, so it cannot connect to one.
  const needsFallback = findBusAddress(env)?.includes('abstract=') && process.versions.node.startsWith('20.');
  return needsFallback ? [dbusBanner, fixedTextBanner] : [dbusBanner];
}

/** Whether a notification server runs on that desktop's bus or, given `mayStart`, would be started. It starts none. */
export async function hasNotificationServer(env: DesktopEnv, {mayStart}: {mayStart: boolean}) {
  if (await queryBus({interface: BUS, member: 'NameHasOwner', signature: 's', body: [SERVICE]}, env))
    return true;
  const startable = mayStart && (await queryBus({interface: BUS, member: 'ListActivatableNames'}, env));
  return Array.isArray(startable) && startable.includes(SERVICE);
}

async function findServer(env: DesktopEnv) {
  const busAddress = findBusAddress(env) ?? '';
  const bus = await openBus(busAddress);
  const [busId, information] = await Promise.all([
    readBusId(bus),
    bus.call({interface: SERVICE, member: 'GetServerInformation'}),
  ]).catch(explainFailure);
  const name = `${cleanLine(String(information.body?.[0]), 40)} over D-Bus`;
  return {bus, name, server: {busAddress, busId, uniqueName: information.sender}};
}

async function readBusId(bus: Bus): Promise<string> {
  return String((await bus.call({interface: BUS, member: 'GetId'})).body?.[0]);
}

function explainFailure(error: unknown): never {
  if (error instanceof BusGone) throw error;
  if (messageOf(error).endsWith('.ServiceUnknown')) throw new Error('no notification server runs on D-Bus');
  throw new Error(`the notification server failed: ${messageOf(error)}`);
}

async function notify(bus: Bus, alert: Alert, replacedId: number): Promise<number> {
  const actions = alert.session ? ['default', 'Jump'] : [];
  const hints = [
    ['urgency', ['y', URGENCY[alert.level]]],
    ['suppress-sound', ['b', true]],
  ];
  const text = await escapeBody(bus, alert.body);
  const {body: [id] = []} = await bus.call({
    interface: SERVICE,
    member: 'Notify',
    signature: 'susssasa{sv}i',
    body: ['bellboard', replacedId, '', alert.title, text, actions, hints, -1],
  });
  if (typeof id !== 'number' || id === 0) throw new Error('it gave the banner no id');
  return id;
}

/** Nearly every server reads a body as markup, so it is escaped unless this one says that it does not. */
async function escapeBody(bus: Bus, body: string): Promise<string> {
  if (!/[&<>]/.test(body)) return body;
  const reply = await bus.call({interface: SERVICE, member: 'GetCapabilities'}).catch(() => undefined);
  const capabilities = reply?.body?.[0];
  if (Array.isArray(capabilities) && !capabilities.includes('body-markup')) return body;
  return body.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function onAction({sender, body: [id, action] = []}: BusMessage): void {
  if (action === 'default') clickHandlers.get(clickKey(sender, id))?.();
}

async function withdraw({id, server}: NotificationHandle): Promise<void> {
  clickHandlers.delete(clickKey(server?.uniqueName, id));
  try {
    const bus = await openBus(server?.busAddress);
    // After a restart of the bus or of the server, the same id may belong to another program's banner.
    if ((await readBusId(bus)) !== server?.busId) return;
    const target = {interface: SERVICE, destination: server.uniqueName};
    await bus.call({...target, member: 'CloseNotification', signature: 'u', body: [Number(id)]});
  } catch (error) {
    // These two mean that the banner, its server or the whole desktop is gone already.
    if (!(error instanceof BusRefusal || error instanceof BusGone)) explainFailure(error);
  }
}
