import type {Alert} from '../../core/alert.ts';
import {cleanLine, digest} from '../../core/text.ts';
import {osc} from './tty.ts';

/** An alert as one clean line. It starts with a word, as OSC 9 takes a leading number for a command. */
export function alertLine({title, body}: Alert): string {
  return cleanLine(`bellboard: ${title}${body && ` · ${body}`}`);
}

/** iTerm2's notification, which has no title. */
export function osc9(alert: Alert): string {
  return osc(`9;${alertLine(alert)}`);
}

/** urxvt's notification, whose fields end at a semicolon. */
export function osc777({title, body}: Alert): string {
  const fields = [title, body].map((text) => cleanLine(text).replaceAll(';', '；'));
  return osc(`777;notify;${fields.join(';')}`);
}

/** kitty's notification. One with the same key replaces it. */
export function osc99({key, title, body}: Alert): string {
  const part = (options: string, text: string) =>
    osc(`99;i=${digest(key)}:e=1:${options};${Buffer.from(cleanLine(text)).toString('base64')}`);
  return part('d=0', title) + part('d=1:p=body', body);
}
