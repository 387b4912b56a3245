import {once} from 'node:events';
import {createRequire} from 'node:module';
import net from 'node:net';
import path from 'node:path';

const {marshall, unmarshalMessages} = createRequire(import.meta.url)(
  '@homebridge/dbus-native/lib/message.js',
);

const [REPLY, ERROR, SIGNAL] = [2, 3, 4];
const NOTIFICATIONS = 'org.freedesktop.Notifications';

/** What a notification server answers: by `interface.member`, a signature and its values. */
const NOTIFICATION_SERVER = {
  'org.freedesktop.DBus.NameHasOwner': ['b', true],
  [`${NOTIFICATIONS}.GetServerInformation`]: ['ssss', 'mako', 'vendor', '1', '1.2'],
  [`${NOTIFICATIONS}.GetCapabilities`]: ['as', ['body']],
  [`${NOTIFICATIONS}.Notify`]: ['u', 7],
  [`${NOTIFICATIONS}.CloseNotification`]: [''],
};

/**
 * A session bus with its services, on a socket in the sandbox. A method that `replies` lacks is refused as a missing
 * service's is, and one that is `'silent'` gets no reply. A function gives the reply to a call, and can send
 * other messages. Tests may change `replies` and `sender` at any time.
 */
export async function fakeBus(sandbox, replies: any = NOTIFICATION_SERVER, name = 'bus') {
  const file = path.join(sandbox.root, name);
  const sockets = new Set<net.Socket>();
  const calls: any[] = [];
  let serial = 0;
  const send = (socket, message) =>
    socket.write(marshall({serial: ++serial, sender: bus.sender, ...message}));

  function answer(socket, call) {
    if (call.type === ERROR) return;
    calls.push(call);
    const entry = bus.replies[`${call.interface}.${call.member}`];
    const reply = typeof entry === 'function' ? entry(call, (message) => send(socket, message)) : entry;
    if (reply === 'silent') return;
    const isForAnother = call.destination.startsWith(':') && call.destination !== bus.sender;
    const [signature, ...body] = reply ?? [];
    const message =
      reply && !isForAnother
        ? {type: REPLY, signature, body}
        : {type: ERROR, errorName: 'org.freedesktop.DBus.Error.ServiceUnknown'};
    send(socket, {replySerial: call.serial, destination: ':1.9', ...message});
  }

  const server = net.createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    let greeting = '';
    socket.on('readable', function readGreeting() {
      for (let byte; (byte = socket.read(1));) {
        greeting += byte;
        if (/AUTH[^\n]*\n$/.test(greeting)) socket.write('OK 0123456789abcdef\r\n');
        if (!greeting.endsWith('BEGIN\r\n')) continue;
        socket.off('readable', readGreeting);
        unmarshalMessages(socket, (call) => answer(socket, call), {});
        return void socket.emit('readable');
      }
    });
  });

  const bus = {
    file,
    address: `unix:path=${encodeURIComponent(file)},guid=0123456789abcdef`,
    sender: ':1.5',
    replies: {
      'org.freedesktop.DBus.Hello': ['s', ':1.9'],
      'org.freedesktop.DBus.GetId': ['s', name],
      'org.freedesktop.DBus.AddMatch': [''],
      ...replies,
    },
    callsOf: (member) => calls.filter((call) => call.member === member),
    click(id, sender = bus.sender) {
      const signal = {type: SIGNAL, path: '/', interface: NOTIFICATIONS, member: 'ActionInvoked', sender};
      for (const socket of sockets) send(socket, {...signal, signature: 'us', body: [id, 'default']});
    },
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  sandbox.onDispose(bus.stop);
  await once(server.listen(file), 'listening');
  return bus;
}
