import * as z from 'zod/mini';
import {CHANNEL_GROUPS, type Level} from '../core/alert.ts';
import {field, secret, section} from '../core/settings.ts';
// oxlint-disable-next-line bellboard/imports -- The build replaces this import with a plain list of the names.
import {CHANNEL_NAMES} from './channels.ts';

const minutes = () => z.number().check(z.positive());

function hours() {
  const clock = String.raw`(?:[01]?\d|2[0-3]):[0-5]\d`;
  return z.string().check(z.regex(new RegExp(`^${clock}-${clock}$`), 'Use a range such as "22:00-07:00".'));
}

function routeRow(presence: string, {need, done, notice}: Record<Level, string[]>) {
  const channels = z.array(z.enum([...CHANNEL_NAMES, ...CHANNEL_GROUPS]));
  return section({
    need: field(channels, need, `Channels for a session that needs you, when you are ${presence}.`),
    done: field(channels, done, `Channels for a finished turn, when you are ${presence}.`),
    notice: field(channels, notice, `Channels for a notice, when you are ${presence}.`),
  });
}

export const alertSettings = () =>
  section({
    here: routeRow('here', {need: [], done: [], notice: []}),
    nearby: routeRow('nearby', {
      need: ['banner', 'sound', 'command'],
      done: ['banner', 'command'],
      notice: ['banner', 'command'],
    }),
    away: routeRow('away', {
      need: ['banner', 'sound', 'phone', 'command'],
      done: ['banner', 'sound', 'phone', 'command'],
      notice: ['banner', 'sound', 'command'],
    }),
    command: secret(
      field(
        z.nullable(z.string()),
        null,
        'A shell command of your own, which gets each alert as JSON on standard input.',
      ),
    ),
    awayAfterMinutes: field(minutes(), 5, 'How long without a key or the mouse makes you away.'),
    remindAfterMinutes: field(z.array(minutes()), [2, 10], 'When an unanswered need is raised again.'),
    phoneAfterMinutes: field(
      minutes(),
      10,
      'When an ignored alert goes to the phone although you are nearby.',
    ),
    quietHours: field(z.nullable(hours()), null, 'A daily time with no alerts, such as "22:00-07:00".'),
    events: section({
      compaction: field(z.boolean(), false, 'Alert when a compaction starts and ends.'),
      failedCommand: field(z.boolean(), false, 'Alert when a command fails. Adds a hook.'),
      riskyCommand: field(
        z.boolean(),
        false,
        'Alert when a risky command is about to run, even when you are here. Adds a hook per command.',
      ),
    }),
  });
