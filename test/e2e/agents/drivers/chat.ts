// The drivers of the agents that talk to the Chat Completions API.
import * as copilot from '../../support/copilot.ts';
import * as opencode from '../../support/opencode.ts';
import * as pi from '../../support/pi.ts';
import type {Driver} from '../driver.ts';

function sharedParts({api, env, start, exec, shell, question, subagent}: any) {
  return {
    model: 'm1',
    api,
    env,
    recordedUsage: ['turn', 'compaction'] as Driver['recordedUsage'],
    start,
    exec,
    script: (steps) => `please ${api.script(steps)}`,
    holdCompaction: (gate) => void (api.compaction = {text: api.compaction, after: gate}),
    steps: {
      say: (text, gate) => ({text, stall: gate}),
      after: (gate, step: object) => ({...step, after: gate}),
      shell,
      question,
      subagent,
      failure: (message) => ({error: {status: 400, message}, repeat: true}),
      failOnceBefore: (step) => [
        {error: {status: 500, message: 'Try again.', headers: {'retry-after': '1'}}},
        step,
      ],
    },
  };
}

export async function driveOpenCode(sandbox, version): Promise<Driver> {
  const prepared = await opencode.prepareOpenCode(sandbox, {version, config: {snapshot: false}});
  // Animations, file indexes and the download of packages cost much CPU time, and bellboard sees none of them.
  sandbox.write('.local/state/opencode/kv.json', {animations_enabled: false});
  if (version === 2) sandbox.write('.config/opencode/cli.json', {animations: false});
  Object.assign(prepared.env, {
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_FFF: '1',
    npm_config_offline: 'true',
  });
  return {
    ...sharedParts(prepared),
    id: 'opencode',
    denialEndsTurn: true,
    async fork(user) {
      const before = await user.waitForState('done');
      await user.submit('/fork');
      // The dialog stays open while OpenCode works, and a second Enter would make a second fork.
      await user.acceptDialog(/Full session/, 10_000);
      await user.waitForState(['idle', 'done'], (row) => row.conversationId !== before.conversationId);
      await user.pane.waitForText(/\(fork/);
    },
    screen: {
      ready: opencode.READY,
      busy: /esc (again to )?interrupt/,
      permission: /Permission required/,
      question: /esc dismiss/,
    },
    interruptKeys: ['Escape', 'Escape'],
    commands: {newConversation: '/new', exit: '/exit'},
  };
}

export async function drivePi(sandbox): Promise<Driver> {
  return {
    ...sharedParts(await pi.preparePi(sandbox, {settings: {retry: {baseDelayMs: 1000}}})),
    id: 'pi',
    async fork(user) {
      await user.submit('/clone');
      await user.pane.waitForText(/Cloned/);
    },
    screen: {ready: pi.READY, busy: /Working/, permission: /Run this command\?/, question: /enter select/},
    interruptKeys: ['Escape'],
    commands: {newConversation: '/new', exit: '/quit'},
  };
}

export async function driveCopilot(sandbox): Promise<Driver> {
  return {
    ...sharedParts(await copilot.prepareCopilot(sandbox)),
    id: 'copilot',
    keepsForkedSession: true,
    async fork(user) {
      await user.submit('/fork');
      // The old session reports the fork first, and takes prompts until the new one has replaced it on screen.
      await user.pane.waitForText(/Forked from/);
      await user.pane.waitForText(copilot.READY);
    },
    screen: {
      ready: copilot.READY,
      busy: /esc (again )?(to )?(interrupt|stop)/i,
      permission: /Do you want to/,
      question: /needs information/,
    },
    interruptKeys: ['Escape', 'Escape'],
    commands: {newConversation: '/clear', exit: '/exit'},
  };
}
