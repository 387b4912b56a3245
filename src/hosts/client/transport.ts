import {spawn} from 'node:child_process';
import {codeOf, messageOf} from '../../core/errors.ts';
import {type RemoteHost, streamCommand} from '../model/command.ts';
import {explainEnding} from '../model/explain.ts';
import {
  encodeLine,
  MAX_STREAM_BYTES,
  type ClientMessage,
  type ServerMessage,
  SILENCE_MS,
} from '../model/protocol.ts';
import {reportReader} from '../model/message-reader.ts';
import {SECOND_MS} from '../../core/time.ts';
import {sidecarEnv} from '../../store/sidecar/env.ts';

/** Time for a login through a jump host, and for Node to start there. */
const FIRST_LINE_MS = 30 * SECOND_MS;
const SILENCE_CHECK_MS = 1500;
const KEPT_STDERR = 4096;

export interface Connection {
  send(order: ClientMessage): void;
  /** Ends it without a call of `onLost`. */
  close(): void;
}

export interface Listener {
  /** The first report is a snapshot. What this throws ends the connection, and is the reason. */
  onReport(report: ServerMessage): void;
  /** Called at most once, with the reason and the remedy. */
  onLost(fault: string): void;
}

/** Runs the host's stream until it ends, falls silent or misbehaves. */
export function connect(host: RemoteHost, listener: Listener): Connection {
  const [program = '', ...args] = streamCommand(host);
  // With no terminal and no askpass, nothing can prompt: not even a ProxyJump, which ignores BatchMode.
  const child = spawn(program, args, {
    detached: process.platform !== 'win32',
    // As the sidecar has them, so that a command which passes `hosts add` means the same there.
    cwd: '/',
    env: {...sidecarEnv(), SSH_ASKPASS_REQUIRE: 'never'},
    windowsHide: true,
  });
  const reader = reportReader();
  let stderr = '';
  let isOpen = true;
  let silence = {sinceMs: Date.now(), limitMs: FIRST_LINE_MS, what: 'It sent no stream'};

  // It goes by the clock: a timeout would stand still while the machine sleeps, and old states would pass for new.
  const watchdog = setInterval(() => {
    const {sinceMs, limitMs, what} = silence;
    if (Math.abs(Date.now() - sinceMs) >= limitMs) lose(`${what} for ${limitMs / SECOND_MS} seconds.`);
  }, SILENCE_CHECK_MS);

  function close(): void {
    if (!isOpen) return;
    isOpen = false;
    clearInterval(watchdog);
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    // Not a gentler signal: on that, ssh may still deliver an answer that it has buffered.
    if (child.pid !== undefined) killWithHelpers(child.pid);
  }

  function lose(fault: string): void {
    if (!isOpen) return;
    close();
    listener.onLost(fault);
  }

  function guarded(take: (piece: string) => void): (piece: string) => void {
    return (piece) => {
      try {
        if (isOpen) take(piece);
      } catch (error) {
        lose(messageOf(error));
      }
    };
  }

  function takeOutput(piece: string): void {
    for (const report of reader.read(piece, performance.now())) {
      if (!isOpen) return;
      silence = {sinceMs: Date.now(), limitMs: SILENCE_MS, what: 'It was silent'};
      listener.onReport(report);
    }
  }

  function takeErrors(piece: string): void {
    reader.count(piece, performance.now());
    stderr = (stderr + piece).slice(-KEPT_STDERR);
  }

  child.on('error', (error) => {
    const isMissing = codeOf(error) === 'ENOENT';
    lose(isMissing ? `${program} is not on this machine's PATH.` : `${program} failed: ${error.message}.`);
  });
  child.on('close', (exitCode) => lose(explainEnding(host, {exitCode, stderr})));
  child.stdout.setEncoding('utf8').on('data', guarded(takeOutput));
  child.stderr.setEncoding('utf8').on('data', guarded(takeErrors));
  // The command's end follows, and says more.
  child.stdin.on('error', () => {});

  return {
    send(order) {
      if (child.stdin.writableLength > MAX_STREAM_BYTES) return lose('It reads nothing that is sent to it.');
      if (isOpen) child.stdin.write(encodeLine(order));
    },
    close,
  };
}

/** The command leads a process group of its own, which also holds a ProxyCommand. */
function killWithHelpers(pid: number): void {
  try {
    process.kill(process.platform === 'win32' ? pid : -pid, 'SIGKILL');
  } catch {
    // All of them have ended.
  }
}
