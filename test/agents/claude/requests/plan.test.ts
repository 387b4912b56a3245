import {expect, test} from 'vitest';
import {readBoard} from '../../../../src/sessions/board.ts';
import {sendAnswer} from '../../../../src/approvals/answers.ts';
import {fakeClaude} from '../../../support/fake-claude.ts';
import {enterSandbox} from '../../../support/scratch.ts';
import {waitFor} from '../../../support/wait.ts';

const requests = (): any[] => readBoard().sessions.flatMap((session) => session.requests);
const modeOf = ({updatedPermissions}) => updatedPermissions.map(({mode}) => mode);

async function propose(claudeSettings = {}) {
  const sandbox = enterSandbox();
  sandbox.write('.claude/settings.json', claudeSettings);
  const claude = fakeClaude(sandbox);
  await claude.prompt();
  const planFilePath = sandbox.write('.claude/plans/plan.md', 'Old');
  const {decision} = await claude.ask('ExitPlanMode', {plan: 'Old', planFilePath});
  return {decision, request: requests()[0], edit: (text) => sandbox.write(planFilePath, text)};
}

test('an answer to the old text does not approve an edited plan', async () => {
  const {decision, request, edit} = await propose();
  const {episode} = readBoard().sessions[0];
  edit('New');
  sendAnswer('proj', request, {decision: 'allow', offers: [0]}, 'phone');
  const current = await waitFor(() => requests().find(({body}) => body.plan === 'New'));
  expect(readBoard().sessions).toMatchObject([{episode, requests: [{status: 'open'}]}]);
  sendAnswer('proj', current, {decision: 'allow'}, 'board');
  expect((await decision).updatedInput.plan).toBe('New');
  expect(modeOf(await decision)).toEqual(['default']);
});

test('a plan whose file can no longer be shown is left to the terminal', async () => {
  const {decision, edit} = await propose();
  edit('binary\0');
  expect(await decision).toBeUndefined();
  expect(requests()).toMatchObject([{status: 'terminal-only'}]);
});

test.each([
  [{}, ['Accept edits', 'Auto mode'], 'auto'],
  [{disableAutoMode: 'disable'}, ['Accept edits'], 'acceptEdits'],
  [
    {permissions: {defaultMode: 'bypassPermissions'}},
    ['Accept edits', 'Auto mode', 'Bypass permissions'],
    'bypassPermissions',
  ],
])('with the settings %j a plan offers %j', async (settings, names, lastMode) => {
  const {decision, request} = await propose(settings);
  expect(request.offers.map(({text}) => text.split(':')[0])).toEqual(names);
  sendAnswer('proj', request, {decision: 'allow', offers: [names.length - 1]}, 'board');
  expect(modeOf(await decision)).toEqual([lastMode]);
});
