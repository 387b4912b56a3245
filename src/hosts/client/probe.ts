import {UserError} from '../../core/errors.ts';
import type {RemoteHost} from '../model/command.ts';
import type {SharedBoard} from '../model/shared-session.ts';
import {connect} from './transport.ts';

const TAKES_NO_INPUT =
  'Its stream started, but took nothing that was sent to it. `docker exec` and `kubectl exec` need `-i`, ' +
  'and SSH must not have `-n` or `StdinNull`.';

/** Connects just as the sidecar will, tries both directions, and gives the host's board. */
export function probe(host: RemoteHost): Promise<SharedBoard> {
  return new Promise((resolve, reject) => {
    let board: SharedBoard | undefined;
    let heartbeats = 0;

    function refuse(fault: string): void {
      connection.close();
      reject(new UserError(`${host.name} was not added. ${fault}`));
    }

    const connection = connect(host, {
      onReport(report) {
        if (report.type === 'snapshot') board = report;
        if (report.type === 'heartbeat' && ++heartbeats > 1) refuse(TAKES_NO_INPUT);
        if (report.type !== 'result' || !board) return;
        connection.close();
        resolve(board);
      },
      onLost: (fault) => refuse(board ? `${fault} ${TAKES_NO_INPUT}` : fault),
    });
    // It names no request and has expired, so all that it gets is a result.
    connection.send({type: 'answer', request: '', answer: {decision: 'deny'}, expiresAtMs: 0});

    // The command has left this terminal, so Ctrl-C does not reach it.
    process.once('SIGINT', () => {
      connection.close();
      process.exitCode = 130;
    });
  });
}
