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
    need: field(channels, need, `Channels for requests and errors while ${presence}.`),
    done: field(channels, done, `Channels for finished turns while ${presence}.`),
    notice: field(channels, notice, `Channels for notices while ${presence}.`),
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
    command: secret(field(z.nullable(z.string()), null, 'A shell command that receives each alert as JSON.')),
    awayAfterMinutes: field(minutes(), 5, 'Minutes without keyboard or mouse until you count as away.'),
    remindAfterMinutes: field(
      z.array(minutes()),
      [2, 10],
      'Minutes until each reminder of an unanswered alert.',
    ),
    phoneAfterMinutes: field(minutes(), 10, 'Minutes until an ignored alert goes to the phone.'),
    quietHours: field(z.nullable(hours()), null, 'Daily hours without alerts, such as "22:00-07:00".'),
    events: section({
      compaction: field(z.boolean(), false, 'Alert when a compaction starts and ends.'),
      failedCommand: field(z.boolean(), false, 'Alert when a command fails. This adds a hook.'),
      riskyCommand: field(
        z.boolean(),
        false,
        'Alert before a risky command runs, even when you are here. This runs a hook before every command.',
      ),
    }),
  });
