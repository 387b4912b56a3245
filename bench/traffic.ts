import fs from 'node:fs';
import {setImmediate as breathe} from 'node:timers/promises';
import {hook} from '../src/agents/claude/hook/hook.ts';
import {readBoard} from '../src/sessions/board.ts';
import {sendAnswer} from '../src/approvals/answers.ts';
import {markSeen} from '../src/store/user-flags.ts';
import {readSettings} from '../src/settings/read.ts';
import {fakeClaude} from '../test/support/fake-claude.ts';
import {waitFor} from '../test/support/wait.ts';

export const EVENTS_PER_ROUND = 1000;

/**
 * Ten sessions that work without pause. Events go through the hook's function in this process, which must have the
 * sandbox's environment; requests go through the hook's own process.
 */
export function createTraffic(sandbox) {
  const {settings} = readSettings();
  const residents = Array.from({length: 10}, (_, index) =>
    fakeClaude(sandbox, {project: `project-${index}`}),
  );
  let events = 0;

  async function send(session, event, fields = {}) {
    events++;
    await hook({payload: session.payload(event, fields), atMs: Date.now(), env: session.hookEnv, settings});
  }

  async function turn(session) {
    session.setStatus('busy');
    await send(session, 'UserPromptSubmit', {prompt: `Prompt ${events}`});
    await send(session, 'Stop', {last_assistant_message: `Reply ${events}`, background_tasks: []});
    session.setStatus('idle');
  }

  async function arrive(project) {
    const session = fakeClaude(sandbox, {project});
    await send(session, 'SessionStart', {source: 'startup'});
    session.setStatus('busy');
    await send(session, 'UserPromptSubmit', {prompt: 'Go on.'});
    session.append({type: 'assistant', message: {content: [{type: 'text', text: `In ${project}.`}]}});
    return session;
  }

  async function askAndAnswer(session) {
    events++;
    const {id, decision} = await session.ask('Bash', {command: `echo ${events}`});
    const row = await waitFor(() => readBoard().sessions.find(({requests}) => requests[0]?.id === id));
    markSeen(row);
    sendAnswer(row.label, row.requests[0], {decision: 'allow'}, 'board');
    if ((await decision)?.behavior !== 'allow') throw new Error('An answer was lost.');
  }

  /** Two sessions come: one fails and is killed, the other asks and leaves in good order. */
  return async function round(number) {
    const [failing, asking] = [await arrive(`failing-${number}`), await arrive(`asking-${number}`)];
    await send(failing, 'StopFailure', {last_assistant_message: 'API Error', error: 'server_error'});
    failing.setStatus('idle');
    await askAndAnswer(asking);
    await send(asking, 'SessionEnd', {reason: 'exit'});
    fs.rmSync(asking.statusFile);
    await asking.kill();
    while (events < number * EVENTS_PER_ROUND) {
      for (const session of residents) await turn(session);
      await breathe();
    }
    await failing.kill();
    fs.rmSync(failing.statusFile);
  };
}
