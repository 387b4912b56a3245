import {backoffMs} from '../../core/backoff.ts';
import {HOUR_MS, SECOND_MS} from '../../core/time.ts';
import type {NtfyAccount} from './account.ts';
import type {NtfyError} from './errors.ts';
import {type NtfyAction, randomName, randomTopic, storedMessages, subscribe} from './ntfy.ts';

/** As long as the server keeps a push. */
const TOKEN_LIFE_MS = 12 * HOUR_MS;

/** A busy server stores messages in batches. A tap just before the stream opens is then neither live nor in its backlog. */
const STORING_MS = 3 * SECOND_MS;

export interface ButtonSet {
  actions: NtfyAction[];
  /** After this, none of them does anything. */
  revoke: () => void;
}

export type Buttons = ReturnType<typeof createButtons>;

/**
 * Makes buttons, and listens for taps while any is live. A button posts nothing but its own random token, which is
 * kept in memory only. `onStreamStatus` gets the error when the stream breaks, and no error when it opens or is stopped.
 */
export function createButtons(account: NtfyAccount, onStreamStatus: (error?: NtfyError) => void) {
  const taps = new Map<string, () => void>();
  let stream: {topic: string; stop(): void} | undefined;

  /** Each stream has a new topic, so that reading it from its start replays only taps on its own buttons. */
  function listen() {
    const topic = randomTopic('reply');
    const controller = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    let failures = 0;

    async function catchUp() {
      // The stream reports any error.
      for (const message of await storedMessages(account, topic).catch(() => [])) taps.get(message)?.();
    }

    function onOpen() {
      if (controller.signal.aborted) return;
      onStreamStatus();
      after(STORING_MS, () => void catchUp());
    }

    function after(delayMs: number, work: () => void) {
      clearTimeout(timer);
      timer = setTimeout(work, delayMs);
    }

    function connect() {
      subscribe(account, topic, controller.signal, ({event, message = ''}) => {
        if (event === 'open') onOpen();
        // A server that accepts and then drops the stream must not be hammered, so `open` does not count as success.
        else failures = 0;
        if (event === 'message') taps.get(message)?.();
      }).catch((error: NtfyError) => {
        if (controller.signal.aborted) return;
        onStreamStatus(error);
        if (error.retryAfterMs !== Infinity)
          after(Math.max(error.retryAfterMs, backoffMs(++failures)), connect);
      });
    }

    connect();
    return {
      topic,
      stop() {
        clearTimeout(timer);
        controller.abort();
        onStreamStatus();
      },
    };
  }

  return {
    /** The first tap on any of these buttons revokes all of them. `isLate` says that the tap came after the deadline. */
    offer<Choice extends {label: string}>(
      choices: Choice[],
      onTap: (choice: Choice, isLate: boolean) => void,
    ): ButtonSet {
      stream ??= listen();
      const url = `${account.server}/${stream.topic}`;
      const deadlineMs = Date.now() + TOKEN_LIFE_MS;
      const actions = choices.map((choice): NtfyAction => {
        const token = randomName();
        taps.set(token, () => {
          revoke();
          onTap(choice, Date.now() > deadlineMs);
        });
        return {action: 'http', label: choice.label, url, method: 'POST', body: token, clear: true};
      });

      function revoke() {
        for (const {body} of actions) taps.delete(body);
        if (taps.size > 0) return;
        stream?.stop();
        stream = undefined;
      }
      return {actions, revoke};
    },
  };
}
