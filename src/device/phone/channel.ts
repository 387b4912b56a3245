import type {Alert} from '../../core/alert.ts';
import type {Channel, ChannelContext, ChannelDefinition} from '../../core/channel.ts';
import {messageOf, UserError} from '../../core/errors.ts';
import type {Settings} from '../../core/settings.ts';
import {health} from '../../store/health.ts';
import {type NtfyAccount, readNtfyAccount} from './account.ts';
import {type Buttons, type ButtonSet, createButtons} from './buttons.ts';
import {
  allowedDetail,
  allowsButtons,
  type ButtonChoice,
  composePush,
  listOfferedReplies,
  phoneAbilities,
} from './compose.ts';
import {NtfyError} from './errors.ts';
import {forgetPhoneFaults, reportPushes, reportReplies} from './health.ts';
import {publish, randomName} from './ntfy.ts';
import {
  BUTTONS_ENDED,
  clearPush,
  forgetPush,
  listPushes,
  rememberPush,
  replacePush,
  type ShownPush,
} from './pushes.ts';
import {decideTap} from './tap.ts';
import {sendTappedReply, type TapOutcome} from './tapped-reply.ts';

/** Where pushes go, or why they cannot. */
type NtfyTarget = {account: NtfyAccount; topic: string} | {problem: string};

/** Pushes to the phone through an ntfy server. */
export const ntfy: ChannelDefinition = {
  isEnabled: ({phone}) => phone.enabled,
  abilities(settings) {
    const target = findTarget(settings);
    const address = 'topic' in target ? [target.account.server, target.topic] : [];
    const canCarryButtons = allowsButtons(settings);
    // A new login ends the stream of taps, and with it the buttons.
    const loginAtMs = canCarryButtons && 'account' in target ? target.account.savedAtMs : undefined;
    const replies = listOfferedReplies(settings);
    return {
      ...phoneAbilities(settings),
      canWithdraw: true,
      canCarryButtons,
      canCarryReplies: replies.length > 0,
      revision: JSON.stringify([...address, loginAtMs, allowedDetail(settings), ...replies]),
    };
  },
  open: (context) => new NtfyChannel(context),
};

function findTarget({phone}: Settings): NtfyTarget {
  if (!phone.enabled) return {problem: 'Pushes are switched off.'};
  if (!phone.server || !phone.topic)
    return {problem: 'phone.server or phone.topic is not set. Run `bellboard phone pair`.'};
  try {
    return {account: readNtfyAccount(phone), topic: phone.topic};
  } catch (error) {
    return {problem: messageOf(error)};
  }
}

/** Shows one push for each alert key. It makes each call once; the policy decides when to send and to try again. */
class NtfyChannel implements Channel {
  readonly #context: ChannelContext;
  #target: NtfyTarget | undefined;
  #buttons: Buttons | undefined;
  /** By sequence id: what only this process knows about a push. */
  readonly #live = new Map<string, {title: string; buttons?: ButtonSet; outcome?: Promise<TapOutcome>}>();
  /** By server and login: a refusal that asked for a pause. Until `untilMs`, every call fails at once with it. */
  readonly #pauses = new Map<string, {error: NtfyError; untilMs: number}>();
  #pauseTimer: NodeJS.Timeout | undefined;

  constructor(context: ChannelContext) {
    this.#context = context;
  }

  update(): void {
    this.#followSettings();
    if (!this.#context.getBoard().settings.phone.enabled) health.remove('phone');
  }

  async send(alert: Alert): Promise<string> {
    // A new login changes no setting, so `update` may not have been called for it.
    const target = this.#followSettings();
    if ('problem' in target) throw new UserError(target.problem);
    const {account, topic} = target;
    const earlier = listPushes().filter(({alertKey}) => alertKey === alert.key);
    const same = earlier.find(
      (push) => push.alertId === alert.id && push.server === account.server && push.topic === topic,
    );
    for (const push of earlier) this.#live.get(push.sequenceId)?.buttons?.revoke();
    for (const push of earlier.filter((other) => other !== same)) {
      // A reminder follows for the same request, so there is no outcome to tell.
      const outcome = push.requestId === alert.request?.id ? undefined : BUTTONS_ENDED;
      // An old push that cannot be cleared must not stop the new one. The next withdrawal tries it again.
      await this.#clear(push, outcome).catch(() => {});
    }

    const sequenceId = same?.sequenceId ?? randomName();
    await this.#call(account.server, async () => {
      const {choices, ...text} = composePush(alert, alert.request, this.#context.getBoard());
      const push: ShownPush = {
        sequenceId,
        server: account.server,
        topic,
        alertKey: alert.key,
        alertId: alert.id,
        requestId: alert.request?.id,
        hasButtons: choices.length > 0,
        atMs: Date.now(),
      };
      const onTap = (choice: ButtonChoice, isLate: boolean) => this.#onTap(push, alert, choice, isLate);
      const buttons = push.hasButtons ? this.#buttons?.offer(choices, onTap) : undefined;
      this.#live.set(sequenceId, {title: text.title, buttons});
      rememberPush(push);
      await publish(account, {topic, sequence_id: sequenceId, ...text, actions: buttons?.actions}).catch(
        (error: NtfyError) => {
          // If the server gave no answer, the push may have arrived all the same.
          if (error.status === null) rememberPush({...push, hasButtons: same?.hasButtons ?? false});
          else if (same) rememberPush(same);
          else this.#forget(push);
          throw error;
        },
      );
    });
    return new URL(account.server).host;
  }

  async withdraw(key: string): Promise<void> {
    const pushes = listPushes().filter(({alertKey}) => alertKey === key);
    for (const push of pushes) this.#live.get(push.sequenceId)?.buttons?.revoke();
    const results = await Promise.allSettled(pushes.map((push) => this.#clear(push, BUTTONS_ENDED)));
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  stop(): void {
    for (const {buttons} of this.#live.values()) buttons?.revoke();
    this.#live.clear();
    clearTimeout(this.#pauseTimer);
  }

  /** Starts afresh when the server, the topic or the login has changed. */
  #followSettings(): NtfyTarget {
    const {settings} = this.#context.getBoard();
    const target = findTarget(settings);
    if (JSON.stringify(target) === JSON.stringify(this.#target)) return target;
    this.stop();
    this.#target = target;
    this.#buttons = 'account' in target ? createButtons(target.account, reportReplies) : undefined;
    if ('account' in target) forgetPhoneFaults();
    else if (settings.phone.enabled) reportPushes({message: target.problem});
    return target;
  }

  #onTap(push: ShownPush, alert: Alert, choice: ButtonChoice, isLate: boolean): void {
    const {getBoard} = this.#context;
    let outcome: Promise<TapOutcome>;
    let answeredId: string | null = null;
    if ('reply' in choice) outcome = sendTappedReply(getBoard, alert, choice, isLate);
    else {
      const decision = decideTap(getBoard(), alert, choice, isLate);
      outcome = Promise.resolve({message: decision.outcome});
      answeredId = decision.answeredId;
    }
    const live = this.#live.get(push.sequenceId);
    if (live) live.outcome = outcome;
    // The tap proves that the push arrived, even if the server's confirmation did not.
    rememberPush(push);
    this.#context.onButtonPress(alert.key, answeredId);
  }

  async #clear(push: ShownPush, defaultOutcome: string | undefined): Promise<void> {
    const {title, outcome} = this.#live.get(push.sequenceId) ?? {};
    const {message = defaultOutcome, staysVisible} = (await outcome) ?? {};
    // The earlier title may name a branch or a folder, which a terse push must not.
    const isTerse = allowedDetail(this.#context.getBoard().settings) === 'terse';
    const last = message ? {title: isTerse ? undefined : title, message} : undefined;
    await this.#call(push.server, () =>
      last && staysVisible ? replacePush(push, last) : clearPush(push, last),
    );
    this.#live.delete(push.sequenceId);
  }

  #forget(push: ShownPush): void {
    this.#live.get(push.sequenceId)?.buttons?.revoke();
    this.#live.delete(push.sequenceId);
    forgetPush(push);
  }

  /** Makes calls to a server, unless it has asked for a pause, and records how they went if that server is in use. */
  async #call(server: string, work: () => Promise<void>): Promise<void> {
    const login = `${server} ${readNtfyAccount({server, allowHttp: true}).savedAtMs}`;
    const isInUse = () => this.#target && 'account' in this.#target && this.#target.account.server === server;
    const pause = this.#pauses.get(login);
    const leftMs = (pause?.untilMs ?? 0) - Date.now();
    try {
      // If more time is left than the server asked for, the clock was set back.
      if (pause && leftMs > 0 && leftMs <= pause.error.retryAfterMs) throw pause.error;
      await work();
      if (isInUse()) reportPushes();
    } catch (error) {
      if (error instanceof NtfyError && error !== pause?.error) this.#pauseAfter(error, login);
      if (isInUse()) reportPushes({message: messageOf(error)});
      throw error;
    }
  }

  #pauseAfter(error: NtfyError, login: string): void {
    if (error.retryAfterMs > 0) this.#pauses.set(login, {error, untilMs: Date.now() + error.retryAfterMs});
    clearTimeout(this.#pauseTimer);
    // A rate limit ends by itself, so the warning about it must end too.
    if (error.status === 429) this.#pauseTimer = setTimeout(forgetPhoneFaults, error.retryAfterMs).unref();
  }
}
