import {randomUUID} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {HOUR_MS, SECOND_MS} from '../../core/time.ts';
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
  permissionMode: string;
}

export type FakeSession = ReturnType<typeof createFakeSession>;

/** A made-up Claude Code session: a process, the files that Claude Code writes, and its calls of our real hook. */
export function createFakeSession(
  sandbox: DemoSandbox,
  {project, branch, title, contextTokens, permissionMode}: FakeSessionOptions,
) {
  const pid = sandbox.startIdleProcess();
  const {start, domain} = processRef(pid);
  const [sessionId, startedAt] = [randomUUID(), Date.now() - HOUR_MS];
  const cwd = path.join(sandbox.home, 'src', project);
  const folder = path.join(sandbox.home, '.claude');
  const transcript = path.join(folder, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${sessionId}.jsonl`);
  let dialogs = 0;
  let running = '';
  let isBusy = false;
  let isStopped = false;

  replaceFile(path.join(cwd, '.git/HEAD'), `ref: refs/heads/${branch}\n`);
  replaceFile(path.join(folder, 'settings.json'), CLAUDE_SETTINGS);
  makeFolder(path.dirname(transcript));

  function setStatus(status: string, agoMs = 0, waitingFor?: string): void {
    isBusy = status === 'busy' || status === 'waiting';
    // Off Linux, `startedAt` identifies the process, and one that started later would count as a reused pid.
    const linuxFields = domain && {startedAt, procStart: start, pidDomain: `linux::${domain}`};
    const identity = {pid, sessionId, cwd, ...linuxFields};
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

  function finish(callId: string, agoMs = 0, result: {isError?: boolean; toolUseResult?: object} = {}): void {
    if (callId === '') return;
    const content = [{type: 'tool_result', tool_use_id: callId, is_error: result.isError}];
    append('user', {content}, agoMs, {toolUseResult: result.toolUseResult});
    if (callId === running) running = '';
  }

  /** Starts a call of that tool, and ends the one before it. */
  function work(name: string, input: object, agoMs = 0): void {
    setStatus('busy', agoMs);
    finish(running, agoMs);
    running = randomUUID();
    reply({type: 'tool_use', id: running, name, input}, 'tool_use', agoMs);
  }

  function hook(event: string, fields = {}): Promise<string> {
    const common = {hook_event_name: event, session_id: sessionId, transcript_path: transcript, cwd};
    return sandbox.runEntry(['hook.cjs', 'claude'], {...common, ...fields}, {CLAUDE_PID: String(pid)});
  }

  return {
    cwd,
    hook,
    pid,
    conversationId: sessionId,
    isBusy: () => isBusy,
    /** Starts a turn with what the user typed. */
    prompt(text: string, agoMs = 0): void {
      setStatus('busy', agoMs);
      append('user', {content: text}, agoMs, {permissionMode});
    },
    /** Says something in the middle of a turn. */
    say(text: string, agoMs = 0): void {
      finish(running, agoMs);
      reply({type: 'text', text}, 'tool_use', agoMs);
    },
    work,
    /** Edits a file with no dialog. */
    edit(file: string, added: number, removed: number, agoMs = 0): void {
      const filePath = path.join(cwd, file);
      const lines = [...'+'.repeat(added).split(''), ...'-'.repeat(removed).split('')];
      work('Edit', {file_path: filePath}, agoMs);
      finish(running, agoMs, {toolUseResult: {filePath, structuredPatch: [{lines}]}});
    },
    /** Interrupts the turn, as Esc does. */
    stop(): void {
      finish(running, 0, {isError: true});
      append('user', {content: [{type: 'text', text: '[Request interrupted by user]'}]}, 0);
      [isStopped, dialogs] = [true, 0];
      setStatus('idle');
    },
    /** Pauses the session's script. After a stop it never resolves, so the script ends there. */
    async pause(seconds: number): Promise<void> {
      await sleep(seconds * SECOND_MS);
      if (isStopped) await new Promise(() => {});
    },
    /** Ends the turn: with a result, with an API error, or with a command that runs on. */
    end(said: string, how: 'done' | 'limit' | 'background' = 'done', agoMs = 0): void {
      finish(running, agoMs);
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
      if (decision === '' || isStopped) return new Promise(() => {});
      const isAllowed = decision.includes('"behavior":"allow"');
      finish(id, 0, {isError: !isAllowed});
      if (--dialogs === 0) setStatus('busy');
      return isAllowed;
    },
  };
}
