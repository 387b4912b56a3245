import {randomUUID} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import {HOUR_MS} from '../../core/time.ts';
import {makeFolder, replaceFile} from '../../system/files.ts';
import {processRef} from '../../system/process/index.ts';
import {CLAUDE_SETTINGS} from './fixtures.ts';
import type {DemoSandbox} from './sandbox.ts';

const MODEL = 'claude-opus-5-6';

export interface FakeSessionOptions {
  project: string;
  branch: string;
  title: string;
  contextTokens: number;
}

export type FakeSession = ReturnType<typeof createFakeSession>;

/** A made-up Claude Code session: a process, the files that Claude Code writes, and its calls of our real hook. */
export function createFakeSession(
  sandbox: DemoSandbox,
  {project, branch, title, contextTokens}: FakeSessionOptions,
) {
  const pid = sandbox.startIdleProcess();
  const {start, domain} = processRef(pid);
  const [sessionId, startedAt] = [randomUUID(), Date.now() - HOUR_MS];
  const cwd = path.join(sandbox.home, 'src', project);
  const folder = path.join(sandbox.home, '.claude');
  const transcript = path.join(folder, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${sessionId}.jsonl`);
  let dialogs = 0;
  let running = '';

  replaceFile(path.join(cwd, '.git/HEAD'), `ref: refs/heads/${branch}\n`);
  replaceFile(path.join(folder, 'settings.json'), CLAUDE_SETTINGS);
  makeFolder(path.dirname(transcript));

  function setStatus(status: string, agoMs = 0, waitingFor?: string): void {
    const linuxFields = domain && {procStart: start, pidDomain: `linux::${domain}`};
    const identity = {pid, sessionId, cwd, startedAt, ...linuxFields};
    const file = {...identity, name: title, status, waitingFor, statusUpdatedAt: Date.now() - agoMs};
    replaceFile(path.join(folder, 'sessions', `${pid}.json`), JSON.stringify(file));
  }

  function append(type: string, message: object, agoMs: number, fields = {}): void {
    const line = {type, sessionId, cwd, timestamp: new Date(Date.now() - agoMs), message, ...fields};
    fs.appendFileSync(transcript, `${JSON.stringify(line)}\n`);
  }

  function reply(block: object, stopReason: string, agoMs: number, fields = {}): void {
    const usage = {
      input_tokens: 40,
      output_tokens: Math.round(contextTokens / 2),
      cache_read_input_tokens: contextTokens,
    };
    const message = {id: randomUUID(), model: MODEL, usage, content: [block], stop_reason: stopReason};
    append('assistant', message, agoMs, fields);
  }

  function finish(callId: string): void {
    append('user', {content: [{type: 'tool_result', tool_use_id: callId}]}, 0);
  }

  function hook(event: string, fields = {}): Promise<string> {
    const common = {hook_event_name: event, session_id: sessionId, transcript_path: transcript, cwd};
    return sandbox.runEntry(['hook.cjs', 'claude'], {...common, ...fields}, {CLAUDE_PID: String(pid)});
  }

  return {
    cwd,
    hook,
    /** Starts a turn, or goes on with one, at a call of that tool. */
    work(name: string, input: object, agoMs = 0): void {
      setStatus('busy', agoMs);
      append('user', {content: 'Go on.'}, agoMs + 1);
      running = randomUUID();
      reply({type: 'tool_use', id: running, name, input}, 'tool_use', agoMs);
    },
    /** Ends the turn: with a result, with an API error, or with a command that runs on. */
    end(said: string, how: 'done' | 'limit' | 'background' = 'done', agoMs = 0): void {
      const fields = how === 'limit' ? {isApiErrorMessage: true, error: 'rate_limit'} : {};
      reply({type: 'text', text: said}, 'end_turn', agoMs, fields);
      setStatus(how === 'background' ? 'shell' : 'idle', agoMs);
    },
    /** Opens a dialog, and resolves to whether the board allowed it. It never resolves if our hook exits without a decision. */
    async ask(name: string, input: object, fields = {}): Promise<boolean> {
      const id = randomUUID();
      finish(running);
      reply({type: 'tool_use', id, name, input}, 'tool_use', 0);
      if (dialogs++ === 0)
        setStatus('waiting', 0, name === 'AskUserQuestion' ? 'input needed' : 'permission prompt');
      const decision = await hook('PermissionRequest', {tool_name: name, tool_input: input, ...fields});
      if (decision === '') return new Promise(() => {});
      finish(id);
      if (--dialogs === 0) setStatus('busy');
      return decision.includes('"behavior":"allow"');
    },
  };
}
