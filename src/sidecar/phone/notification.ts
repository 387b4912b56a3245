import type {Account} from '../../device/phone/account.ts';
import type {Buttons, ButtonSet} from '../../device/phone/buttons.ts';
import type {Choice, Push} from '../../device/phone/compose.ts';
import type {NtfyError} from '../../device/phone/failure.ts';
import {clear, publish} from '../../device/phone/ntfy.ts';
import type {Outbox} from '../../device/phone/outbox.ts';

/** The way to one phone. */
export interface Line {
  account: Account;
  topic: string;
  outbox: Outbox;
  buttons: Buttons;
}

/** What earlier sidecars or attempts left on the phone. */
export type Shown = 'nothing' | 'text' | 'buttons';

export type Notification = ReturnType<typeof createNotification>;

const QUIET = 2;

/** One notification on the phone, from its first push until it is cleared. */
export function createNotification(
  {account, topic, outbox, buttons}: Line,
  id: string,
  shown: Shown = 'nothing',
) {
  const address = {topic, sequence_id: id};
  let offered: ButtonSet | undefined;
  let title = 'bellboard';

  return {
    /** Shows the push, in place of what it showed before. Gives the error of the first attempt, if that failed. */
    show({choices, ...text}: Push, urgent: boolean, onTap: (choice: Choice, late: boolean) => void) {
      const earlier = offered;
      const onProvenTap: typeof onTap = (choice, late) => {
        // The server's answer to the push may have been lost, but the push was not.
        shown = 'buttons';
        onTap(choice, late);
      };
      offered = choices.length > 0 ? buttons.offer(choices, onProvenTap) : undefined;
      earlier?.revoke();
      const actions = offered?.actions;
      title = text.title;
      return outbox.add(id, urgent, async () => {
        try {
          await publish(account, {...address, ...text, actions});
          shown = actions ? 'buttons' : 'text';
        } catch (error) {
          // With no answer, it may have arrived all the same.
          if ((error as NtfyError).status === null && shown === 'nothing') shown = 'text';
          throw error;
        }
      });
    },

    /** Revokes its buttons and clears it. iOS clears nothing, so where it had buttons, it first gives the outcome. */
    close(outcome?: string): void {
      offered?.revoke();
      // A push may still be on its way, so each call looks at `shown` only when its turn comes.
      outbox.cancel(id);
      if (outcome) {
        const message = {...address, title, message: outcome, priority: QUIET};
        void outbox.add(`${id} outcome`, false, () =>
          shown === 'buttons' ? publish(account, message) : undefined,
        );
      }
      void outbox.add(`${id} clear`, false, () =>
        shown === 'nothing' ? undefined : clear(account, topic, id),
      );
    },

    /** Revokes its buttons, and leaves the phone as it is. */
    abandon: () => offered?.revoke(),
  };
}
