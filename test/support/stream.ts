import readline from 'node:readline';
import {applyBoardChange} from '../../src/hosts/model/protocol.ts';
import {waitFor} from './wait.ts';

/** Runs `bellboard stream`: a long-lived feed in a process of its own, which also takes answers. */
export function startStream(sandbox, env = {}) {
  const child = sandbox.bellboard(['stream'], {env});
  const reports: any[] = [];
  readline.createInterface(child.stdout).on('line', (line) => reports.push(JSON.parse(line)));
  const show = () => JSON.stringify(reports, null, 1);
  const results = () => reports.filter(({type}) => type === 'result');
  const send = (order) => child.stdin.write(`${JSON.stringify({version: 1, ...order})}\n`);
  const sessions = (): any[] =>
    reports
      .filter((report) => report.sessions)
      .reduce((board, report) => applyBoardChange(board, {removed: [], ...report}), {sessions: []}).sessions;
  return {
    child,
    reports,
    send,
    sessions,
    /** Waits until that holds for a session as it is now. */
    sessionWhere: (holds) => waitFor(() => sessions().find(holds), show),
    /** Sends a text, or a stop for null. Gives a function that waits for a receipt with that status. */
    reply({id: session, conversationId}, text, fields = {}) {
      const id = crypto.randomUUID();
      const content = text === null ? {kind: 'stop'} : {kind: 'text', text};
      send({type: 'reply', id, session, conversationId, content, ...fields});
      const receipts = () => reports.filter((report) => report.type === 'receipt' && report.id === id);
      return (wanted) =>
        waitFor(
          () => receipts().find(({status}) => status === wanted),
          () => JSON.stringify([text, receipts(), sessions()], null, 1),
        );
    },
    async answer(request, answer, fields = {}) {
      const count = results().length;
      send({type: 'answer', request, answer, ...fields});
      return (await waitFor(() => results()[count], show)).outcome;
    },
  };
}
