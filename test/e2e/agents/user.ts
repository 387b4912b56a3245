import fs from 'node:fs';
import path from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import {startBoard} from '../../support/board.ts';
import {recordAlerts, sidecarOf} from '../../support/sidecar.ts';
import {startStream} from '../../support/stream.ts';
import {createTmux} from '../../support/tmux.ts';
import {waitFor} from '../../support/wait.ts';
import {submitLine} from '../support/terminal.ts';
import type {Driver} from './driver.ts';

/** An agent loads most of itself at its start and its first prompt, which takes this long on a loaded machine. */
export const START_TIMEOUT_MS = 120_000;

/**
 * A user with one agent session and a board, who is away so that every alert is sent. The row is followed through
 * `bellboard stream`, which reports each change, so a wrong state is caught even if it lasts only a moment.
 */
export async function createUser(sandbox, agent: Driver, lacks) {
  // A resumed agent gets its variables from the tmux server.
  Object.assign(sandbox.env, agent.env);
  const tmux = createTmux(sandbox);
  const alerts = recordAlerts(sandbox, {remindAfterMinutes: []});
  await sandbox.bellboard(['setup', '--yes', '--reply'], {reject: true});
  await sandbox.bellboard(['away'], {reject: true});
  const stream = startStream(sandbox);
  const board = await startBoard(tmux, {width: 140, height: 40});
  const needAlerts = () =>
    alerts.all().filter(({level, session}) => level === 'need' && session.agent === agent.id);

  async function describe() {
    const screen = await user.pane.screen().catch(() => 'The terminal has closed.');
    const log = sidecarOf(sandbox).describe().split('\n').slice(-8).join('\n');
    return `${JSON.stringify(stream.sessions())}\n${screen.replaceAll(/\n\s*\n/g, '\n')}\n${log}`;
  }

  const user: any = {
    sandbox,
    agent,
    steps: agent.steps,
    tmux,
    stream,
    board,
    alerts,
    needAlerts,
    /** The state of each need so far. */
    needs: [],
    can: (scenario) => !lacks[scenario],
    waitFor: (probe, timeoutMs?) => waitFor(probe, describe, timeoutMs),
    hasFile: (name) => fs.existsSync(path.join(sandbox.home, 'proj', name)),

    async startAgent() {
      const {pane, pid} = await agent.start(tmux);
      Object.assign(user, {pane, pid});
    },
    async restartAgent() {
      await tmux.tmux('kill-pane', '-t', user.pane.id).catch(() => 'It has closed already.');
      await user.startAgent();
      await user.converse('Started again.');
    },

    /** Types a line. A row can tell of a turn's end before the terminal does, which until then refuses commands. */
    async submit(text) {
      await user.pane.waitForNoText(agent.screen.busy);
      // An agent drops the keys that arrive while it changes screens, so a line that does not appear is typed again.
      for (const timeoutMs of [10_000, 20_000, undefined]) {
        // The composer may hold an earlier prompt, as after Esc.
        await user.pane.press('C-u');
        if (await submitLine(user.pane, text, timeoutMs).catch(() => false)) return text;
      }
      throw new Error(`"${text}" never appeared.\n${await describe()}`);
    },
    /** Sends a prompt that the API answers with these steps. */
    async prompt(steps) {
      const from = agent.api.requests.length;
      const text = await user.submit(agent.script(steps));
      await user.waitFor(() => agent.api.requests.length > from, START_TIMEOUT_MS);
      return text;
    },
    /** Runs a turn that ends with this text, and gives the row. */
    async converse(text) {
      await user.prompt([agent.steps.say(text)]);
      return user.waitForDone(text);
    },
    /** Takes the first choice of a dialog. A dialog ignores keys in its first moments, so Enter is repeated. */
    async acceptDialog(dialog, repeatAfterMs = 700) {
      await user.pane.waitForText(dialog);
      await user.waitFor(async () => {
        await user.pane.press('Enter');
        return user.pane.waitForNoText(dialog, repeatAfterMs).catch(() => false);
      });
    },
    /** An agent that wants Esc twice misses two that it reads together or far apart, so they are repeated. */
    interrupt: () =>
      user.waitFor(async () => {
        for (const [index, key] of agent.interruptKeys.entries()) {
          if (index > 0) await pause(150);
          await user.pane.press(key);
        }
        return user.pane.waitForNoText(agent.screen.busy, 8000).catch(() => false);
      }, 60_000),

    /** Waits until the board has exactly one row, in this state, for which `also` holds. */
    waitForState: (state, also = (_row) => true) =>
      waitFor(
        () => {
          const [row, ...others] = stream.sessions();
          return others.length === 0 && [state].flat().includes(row?.state) && also(row) && row;
        },
        async () => `Wanted one row in ${state} with ${String(also)}:\n${await describe()}`,
      ),
    waitForDone: (text) => user.waitForState('done', ({detail}) => detail === text),
    /** Waits for a row that needs the user, and for its alert. */
    async waitForNeed(state, also?) {
      const before = user.needs.length;
      await user.waitForState(state, also);
      await user.waitFor(() => needAlerts().length > before);
      user.needs.push(state);
      return user.waitForState(state, also);
    },
    /** Waits for a request with this text. It must take an answer exactly if the agent supports `scenario`. */
    waitForRequest(state, text, scenario) {
      const status = user.can(scenario) ? 'open' : 'terminal-only';
      const isWanted = ({requests}) =>
        requests.length === 1 && requests[0].summary.includes(text) && requests[0].status === status;
      return user.waitForNeed(state, isWanted);
    },
    /** Starts recording. The function that it gives lists the states that any row has entered since. */
    recordStates() {
      const [from, episodes] = [stream.reports.length, stream.sessions().map(({episode}) => episode)];
      const rows = () => stream.reports.slice(from).flatMap(({sessions = []}) => sessions);
      return () => [
        ...new Set(rows().flatMap(({episode, state}) => (episodes.includes(episode) ? [] : state))),
      ];
    },
  };
  await user.startAgent();
  return user;
}
