import {fakeClaude} from '../../test/support/fake-claude.ts';
import {BARE_NODE, compare, inSandbox, ratio} from '../kit.ts';

const TOOL_EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PostToolBatch'];

/** The command that setup registers, run as Claude Code runs it, beside 10 sessions and a running sidecar. */
export default () =>
  inSandbox({sidecar: true}, async (sandbox) => {
    const [claude] = Array.from({length: 10}, (_, index) =>
      fakeClaude(sandbox, {project: `project-${index}`}),
    );
    await sandbox.bellboard(['setup', '--yes']);
    const {hooks} = JSON.parse(sandbox.read('.claude/settings.json'));
    const handlerOf = (event) => hooks[event][0].hooks[0];
    const hook = (event, fields) => ({
      command: ['/bin/sh', '-c', handlerOf(event).command],
      input: JSON.stringify(claude.payload(event, fields)),
      env: claude.hookEnv,
    });
    // The session stays busy, so that no alert is sent beside the measurement.
    claude.setStatus('busy');
    const {node, prompt, stop} = await compare(
      sandbox,
      {
        node: BARE_NODE,
        prompt: hook('UserPromptSubmit', {prompt: 'Fix the refunds.'}),
        stop: hook('Stop', {last_assistant_message: 'Done.\n'.repeat(500), background_tasks: []}),
      },
      {rounds: 41},
    );
    const awaited = Object.keys(hooks).filter(
      (event) => event !== 'PermissionRequest' && !handlerOf(event).async,
    );
    return [
      {
        name: 'Hooks per tool call',
        value: TOOL_EVENTS.filter((event) => event in hooks).length,
        unit: 'hooks',
        atMost: 0,
      },
      {name: 'Hooks that Claude Code waits for in a turn', value: awaited.length, unit: 'hooks', atMost: 0},
      ratio('CPU of the prompt hook, launcher included', prompt.cpuMs, 'node -e 0', node.cpuMs, 1.4),
      ratio('CPU of the stop hook, launcher included', stop.cpuMs, 'node -e 0', node.cpuMs, 1.4),
    ];
  });
