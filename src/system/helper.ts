// A helper is a program that stays running and answers questions on a pipe, where a new process for each would cost too much.
import {type ChildProcess, spawn} from 'node:child_process';
import type {Socket} from 'node:net';
import type * as z from 'zod/mini';
import {bestEffort} from '../core/errors.ts';
import {parseJson} from '../core/json.ts';
import {MINUTE_MS, SECOND_MS} from '../core/time.ts';
import {findProgram} from './windows/programs.ts';

/** A helper ends after this long without a question. */
const IDLE_MS = 30 * SECOND_MS;
/** A helper that failed is not started again for this long. */
const RETRY_MS = 10 * SECOND_MS;
/** A helper is replaced at this age, because a script's interpreter may never free its memory. */
const MAX_AGE_MS = 10 * MINUTE_MS;
const MAX_ANSWER_LENGTH = 64 * 1024;

// A helper that hangs never sees its input close. This shell ends it when descriptor 3 closes, even after kill -9.
// Windows needs no such thing, because Node's children end with it there.
const END_WITH_PARENT = '(read -r _ <&3; kill -s KILL 0) >/dev/null & exec "$@" 3<&-';

interface HelperOptions<Answer> {
  program: string;
  args: string[];
  /** The program prints one line of JSON, in this form, for each line that it reads. */
  schema: z.ZodMiniType<Answer>;
  /** For one answer, including the program's start. */
  timeoutMs: number;
}

const usedHelpers = new Set<{stop(): void}>();

/** Ends every helper of this process, and forgets their failures. */
export function stopHelpers(): void {
  for (const helper of usedHelpers) helper.stop();
}

/** Starts its program at the first question. It keeps this process alive only while a question is open. */
export class Helper<Answer> {
  readonly #options: HelperOptions<Answer>;
  /** The questions that have no answer yet, oldest first. Only the oldest has been sent. */
  readonly #open = new Map<string, Promise<Answer | undefined>>();
  #child: ChildProcess | undefined;
  #startedAtMs = 0;
  #failedAtMs = -Infinity;
  #onAnswer: ((answer: Answer | undefined) => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(options: HelperOptions<Answer>) {
    this.#options = options;
  }

  /** `question` is one line. Gives undefined when the program is missing, hangs, ends or prints anything but an answer. */
  ask(question = ''): Promise<Answer | undefined> {
    const answer =
      this.#open.get(question) ??
      Promise.all(this.#open.values())
        .then(() => this.#send(question))
        .finally(() => this.#open.delete(question));
    this.#open.set(question, answer);
    return answer;
  }

  stop(): void {
    this.#end();
    this.#failedAtMs = -Infinity;
  }

  async #send(question: string): Promise<Answer | undefined> {
    if (performance.now() - this.#failedAtMs < RETRY_MS) return undefined;
    if (performance.now() - this.#startedAtMs > MAX_AGE_MS) this.#end();
    this.#child ??= bestEffort(() => this.#start());
    if (!this.#child) return undefined;
    this.#child.stdin?.write(`${question}\n`);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#fail(), this.#options.timeoutMs);
    return new Promise((resolve) => (this.#onAnswer = resolve));
  }

  #start(): ChildProcess | undefined {
    const child = spawnHelper(this.#options.program, this.#options.args);
    if (!child) return undefined;
    usedHelpers.add(this);
    this.#startedAtMs = performance.now();
    const fail = () => this.#child === child && this.#fail();
    child.on('error', fail).unref();
    for (const pipe of child.stdio) (pipe as Socket | null)?.on('error', fail).unref();
    let output = '';
    child.stdout?.setEncoding('utf8').on('close', fail);
    child.stdout?.on('data', (text: string) => {
      output += text;
      if (output.length > MAX_ANSWER_LENGTH) fail();
      if (this.#child !== child || !output.includes('\n')) return;
      this.#receive(output);
      output = '';
    });
    return child;
  }

  #receive(line: string): void {
    const answer = parseJson(line, this.#options.schema);
    // After a line that nobody asked for, every later answer would belong to the question before.
    if (answer === undefined || !this.#onAnswer) return this.#fail();
    this.#settle(answer);
    this.#timer = setTimeout(() => this.#end(), IDLE_MS).unref();
  }

  #settle(answer: Answer | undefined): void {
    clearTimeout(this.#timer);
    this.#onAnswer?.(answer);
    this.#onAnswer = undefined;
  }

  #fail(): void {
    this.#failedAtMs = performance.now();
    this.#end();
  }

  #end(): void {
    const child = this.#child;
    this.#child = undefined;
    for (const pipe of child?.stdio ?? []) pipe?.destroy();
    child?.kill('SIGKILL');
    this.#settle(undefined);
  }
}

function spawnHelper(program: string, args: string[]): ChildProcess | undefined {
  if (process.platform === 'win32') {
    const file = findProgram(program);
    return file ? spawn(file, args, {stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true}) : undefined;
  }
  // `detached` gives the shell a process group of its own, which is all that its `kill` reaches.
  return spawn('/bin/sh', ['-c', END_WITH_PARENT, 'sh', program, ...args], {
    stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
    detached: true,
  });
}
