import type {Board} from '../../core/board.ts';
import {messageOf} from '../../core/errors.ts';
import type {Settings} from '../../core/settings/schema.ts';
import type {Channel} from '../../device/channel.ts';
import {type Account, accountOf} from '../../device/phone/account.ts';
import {createButtons} from '../../device/phone/buttons.ts';
import {forgetFaults, reportPushes, reportReplies} from '../../device/phone/health.ts';
import {createOutbox} from '../../device/phone/outbox.ts';
import {health} from '../../store/health.ts';
import {attempt} from '../faults.ts';
import type {StartService} from '../service.ts';
import {createPushes, forgetPushes} from './pushes.ts';
import {createTexts} from './texts.ts';

/** Where pushes go, or why they cannot; undefined while they are switched off. */
type Target = {account: Account; topic: string} | {problem: string} | undefined;

function targetOf({phone}: Settings): Target {
  if (!phone.enabled) return undefined;
  if (!phone.server || !phone.topic)
    return {problem: 'phone.server or phone.topic is not set. Run `bellboard phone pair`.'};
  try {
    return {account: accountOf(phone), topic: phone.topic};
  } catch (error) {
    return {problem: messageOf(error)};
  }
}

function addressOf(target: Target): string {
  return target && 'topic' in target ? `${target.account.server}/${target.topic}` : '';
}

/** The policy's `phone` channel: ntfy and iMessage, each while the settings ask for it. */
export const startPhone: StartService = () => {
  let board: Board;
  let target: Target;
  let pushes: ReturnType<typeof createPushes> | undefined;
  const texts = createTexts(() => board);

  function retarget(): void {
    const wanted = targetOf(board.settings);
    if (JSON.stringify(wanted) === JSON.stringify(target)) return;
    const carried = pushes?.stop() ?? [];
    // With a new login for the same topic, the open pushes are replaced in place.
    if (pushes && addressOf(wanted) !== addressOf(target)) attempt('phone', forgetPushes);
    target = wanted;
    pushes = undefined;
    if (!wanted) return;
    if ('problem' in wanted) return attempt('phone', () => reportPushes({message: wanted.problem}));
    const outbox = createOutbox((error) => attempt('phone', () => reportPushes(error)));
    const buttons = createButtons(wanted.account, (error) => attempt('phone', () => reportReplies(error)));
    pushes = createPushes({...wanted, outbox, buttons}, () => board);
    attempt('phone', forgetFaults);
    for (const alert of carried) void pushes.send(alert);
  }

  const channel: Channel = {
    async send(alert) {
      // A new login changes no setting, so no board may have told of it.
      retarget();
      const [error] = await Promise.all([pushes?.send(alert), texts.send(alert)]);
      if (error) throw error;
      if (target && 'problem' in target) throw new Error(target.problem);
      return target ? 'ntfy' : 'Messages';
    },
    async withdraw(key) {
      texts.withdraw(key);
      pushes?.withdraw(key);
    },
  };

  return {
    update(next) {
      board = next;
      retarget();
      pushes?.update();
      if (!target) health.remove('phone');
      if (!board.settings.phone.imessage) health.remove('imessage');
    },
    phoneChannel: () => (target || board?.settings.phone.imessage ? channel : undefined),
    stop: () => void pushes?.stop(),
  };
};
