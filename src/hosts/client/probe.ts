import {UserError} from '../../core/errors.ts';
import type {RemoteHost} from '../model/command.ts';
import type {SharedBoard} from '../model/shared-session.ts';
import {openTransport} from './transport.ts';

const TAKES_NO_INPUT =
  'Its stream started, but took nothing that was sent to it. `docker exec` and `kubectl exec` need `-i`, ' +
  'and SSH must not have `-n` or `StdinNull`.';

/** Connects just as the sidecar will, tries both directions, and gives the host's board. */
export function probeHost(host: RemoteHost): Promise<SharedBoard> {
  return new Promise((resolve, reject) => {
    let board: SharedBoard | undefined;
    let heartbeats = 0;

    function refuse(fault: string): void {
      transport.close();
      reject(new UserError(`${host.name} was not added. ${fault}`));
    }

    const transport = openTransport(host, {
      onMessage(message) {
        if (message.type === 'snapshot') board = message;
        if (message.type === 'heartbeat' && ++heartbeats > 1) refuse(TAKES_NO_INPUT);
        if (message.type !== 'result' || !board) return;
        transport.close();
        resolve(board);
      },
      onLost: (fault) => refuse(board ? `${fault} ${TAKES_NO_INPUT}` : fault),
    });
    // This answer names no request and has expired, so it only makes the host send a result.
    transport.send({type: 'answer', request: '', answer: {decision: 'deny'}, expiresAtMs: 0});

    // The command is detached from this terminal, so Ctrl-C does not reach it.
    process.once('SIGINT', () => {
      transport.close();
      process.exitCode = 130;
    });
  });
}
