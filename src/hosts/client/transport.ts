import {spawn} from 'node:child_process';
import {codeOf, messageOf} from '../../core/errors.ts';
import {killGroup} from '../../system/process/index.ts';
import {type RemoteHost, streamCommand} from '../model/command.ts';
import {explainExit} from '../model/explain.ts';
import {
  encodeLine,
  MAX_STREAM_BYTES,
  type ClientMessage,
  type ServerMessage,
  SILENCE_MS,
} from '../model/protocol.ts';
import {createMessageReader} from '../model/message-reader.ts';
import {SECOND_MS} from '../../core/time.ts';
import {sidecarEnv} from '../../store/sidecar/env.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';

/** Time for a login through a jump host, and for Node to start there. */
const FIRST_LINE_MS = 30 * SECOND_MS;
const SILENCE_CHECK_MS = 1500;
const KEPT_STDERR = 4096;

export interface Transport {
  send(message: ClientMessage): void;
  /** Closes the transport without calling `onLost`. */
  close(): void;
}

export interface TransportListener {
  /** The first message is a snapshot. An error thrown here ends the connection, and becomes the reason. */
  onMessage(message: ServerMessage): void;
  /** Called at most once, with the reason and the remedy. */
  onLost(fault: string): void;
}

/**
 * Runs the host's stream until it ends, falls silent or breaks the protocol. This uses `spawn` because loading execa
 * would add about 14 MB to the sidecar for as long as it runs.
 */
export function openTransport(host: RemoteHost, listener: TransportListener): Transport {
  const [program = '', ...args] = streamCommand(host);
  // With no terminal and no askpass, nothing can prompt: not even a ProxyJump, which ignores BatchMode.
  const child = spawn(program, args, {
    detached: process.platform !== 'win32',
    // The sidecar's folder and environment, so that a command that passes `hosts add` also works in the sidecar.
    cwd: '/',
    env: {...sidecarEnv(AGENT_INFOS), SSH_ASKPASS_REQUIRE: 'never'},
    windowsHide: true,
  });
  const reader = createMessageReader();
  let stderr = '';
  let isOpen = true;
  let silence = {sinceMs: Date.now(), limitMs: FIRST_LINE_MS, what: 'It sent no stream'};

  // This compares clock times, because a timeout stands still while the machine sleeps and old states would look new.
  const watchdog = setInterval(() => {
    const {sinceMs, limitMs, what} = silence;
    if (Math.abs(Date.now() - sinceMs) >= limitMs) lose(`${what} for ${limitMs / SECOND_MS} seconds.`);
  }, SILENCE_CHECK_MS);

  function close(): void {
    if (!isOpen) return;
    isOpen = false;
    clearInterval(watchdog);
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    // `killGroup` sends SIGKILL. After a gentler signal, ssh may still deliver an answer that it has buffered.
    // The command leads a process group of its own, which also holds a ProxyCommand.
    if (child.pid !== undefined) killGroup(child.pid);
  }

  function lose(fault: string): void {
    if (!isOpen) return;
    close();
    listener.onLost(fault);
  }

  function guarded(take: (chunk: string) => void): (chunk: string) => void {
    return (chunk) => {
      try {
        if (isOpen) take(chunk);
      } catch (error) {
        lose(messageOf(error));
      }
    };
  }

  function takeOutput(chunk: string): void {
    for (const message of reader.read(chunk, performance.now())) {
      if (!isOpen) return;
      silence = {sinceMs: Date.now(), limitMs: SILENCE_MS, what: 'It was silent'};
      listener.onMessage(message);
    }
  }

  function takeErrors(chunk: string): void {
    reader.count(chunk, performance.now());
    stderr = (stderr + chunk).slice(-KEPT_STDERR);
  }

  child.on('error', (error) => {
    const isMissing = codeOf(error) === 'ENOENT';
    lose(isMissing ? `${program} is not on this machine's PATH.` : `${program} failed: ${error.message}.`);
  });
  child.on('close', (exitCode) => lose(explainExit(host, {exitCode, stderr})));
  child.stdout.setEncoding('utf8').on('data', guarded(takeOutput));
  child.stderr.setEncoding('utf8').on('data', guarded(takeErrors));
  // The `close` event follows, and gives a better reason.
  child.stdin.on('error', () => {});

  return {
    send(message) {
      if (child.stdin.writableLength > MAX_STREAM_BYTES) return lose('It reads nothing that is sent to it.');
      if (isOpen) child.stdin.write(encodeLine(message));
    },
    close,
  };
}
