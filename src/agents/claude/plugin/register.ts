// The plugin that Claude Code loads. It carries replies and stops, and passes every event on unchanged.
import type {CommandOutcome, On} from './api.ts';
import {checkEnteringPrompt, ignore, session} from './deliver.ts';
import {listen, restartIfFilesAreGone} from './listen.ts';

/** @public Claude Code calls this when it loads the plugin. */
export function register(on: On): void {
  on('session.start', async ($, event, next) => {
    // In a headless run, the waiting would also keep Claude Code from exiting.
    if (event.isInteractive) listen($).catch(ignore);
    return next(event);
  });
  on('session.state', async (_, event, next) => {
    session.hasDialog = event.status === 'waiting';
    return next(event);
  });
  on('turn.start', async ($, event, next) => {
    if (event.agentId === undefined) {
      session.turnId = event.turnId;
      session.turnStartedAtMs = Date.now();
      restartIfFilesAreGone($).catch(ignore);
    }
    return next(event);
  });
  on('turn.complete', async (_, event, next) => {
    if (event.turnId === session.turnId) session.turnId = undefined;
    return next(event);
  });
  // Claude Code skips a plugin's `prompt.submit` handler for the plugin's own prompts, but not this one.
  on('classic.UserPromptSubmit', async ($, event, next) => {
    const refusal = await checkEnteringPrompt($, event.prompt);
    return refusal ? {block: `bellboard: ${refusal}`} : next(event);
  });
  on('tool.call', {tool: 'Bash'}, async (_, event, next) => trackCommand(next(event)));
  on('tool.call', {tool: 'PowerShell'}, async (_, event, next) => trackCommand(next(event)));
}

function trackCommand(command: Promise<CommandOutcome>): Promise<CommandOutcome> {
  session.runningCommands.add(command);
  return command.finally(() => session.runningCommands.delete(command));
}
