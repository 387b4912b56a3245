import type {Invocation} from '../../../../core/command.ts';
import {UserError} from '../../../../core/errors.ts';
import {plural} from '../../../../core/text.ts';
import {MINUTE_MS} from '../../../../core/time.ts';
import {readSettings} from '../../../../settings/read.ts';
import {health} from '../../../../store/health.ts';
import {type NtfyAccount, readNtfyAccount} from '../../account.ts';
import {type ButtonSet, createButtons} from '../../buttons.ts';
import {reportPushes} from '../../health.ts';
import {sendIMessage} from '../../imessage.ts';
import {clear, messagesLeft, publish, randomName} from '../../ntfy.ts';
import {rememberPush} from '../../pushes.ts';

const TITLE = 'bellboard test';
const TAP_WAIT_MS = 2 * MINUTE_MS;

/** Sends a push that says nothing about any session. */
export async function sendTestPush(account: NtfyAccount, topic: string): Promise<void> {
  const sequenceId = randomName();
  await publish(account, {topic, sequence_id: sequenceId, title: TITLE, message: 'Pushes reach this phone.'});
  const {server} = account;
  rememberPush({sequenceId, server, topic, alertKey: 'test', hasButtons: false, atMs: Date.now()});
  reportPushes();
}

async function tryButtons(account: NtfyAccount, topic: string): Promise<void> {
  const address = {topic, sequence_id: randomName(), title: TITLE};
  let offered: ButtonSet | undefined;
  let timer: NodeJS.Timeout | undefined;
  const tapped = new Promise<string>((resolve, reject) => {
    const buttons = createButtons(account, (error) => error?.status && reject(error));
    offered = buttons.offer([{label: 'Allow'}, {label: 'Deny'}], ({label}) => resolve(label));
    const noTap = new UserError('No tap came. Check that the phone reaches the server.');
    timer = setTimeout(reject, TAP_WAIT_MS, noTap);
  });
  const message = 'Tap a button. Nothing will run.';
  const sent = publish(account, {...address, message, actions: offered?.actions});
  try {
    const announced = sent.then(() => console.log('Sent. Tap a button within two minutes.'));
    const [label] = await Promise.all([tapped, announced]);
    console.log(`You tapped ${label}: buttons work.`);
    await publish(account, {...address, message: `Your tap arrived: ${label}`, priority: 2});
  } finally {
    clearTimeout(timer);
    offered?.revoke();
    // The push's buttons no longer work, even if no tap came.
    await sent.then(() => clear(account, topic, address.sequence_id)).catch(() => {});
  }
}

/** Tries each channel to the phone that is set up. */
export async function test({buttons}: Invocation['flags']): Promise<void> {
  const {phone} = readSettings().settings;
  const isPaired = phone.enabled && phone.server !== '' && phone.topic !== '';
  if (!isPaired && (buttons || !phone.imessage))
    throw new UserError('No phone is paired. Run `bellboard phone pair`.');
  if (isPaired) {
    const account = readNtfyAccount(phone);
    if (buttons) return tryButtons(account, phone.topic);
    await sendTestPush(account, phone.topic);
    const left = await messagesLeft(account);
    const quota = left === undefined ? '' : ` The server takes ${plural(left, 'more message')} today.`;
    console.log(`A test push was sent.${quota}`);
  }
  if (phone.imessage) {
    await sendIMessage(phone.imessage, TITLE);
    health.remove('imessage');
    console.log('A test iMessage was handed to Messages.');
  }
}
