import type {Alert} from '../../../core/alert.ts';
import {cleanLine, digest} from '../../../core/text.ts';
import {osc} from '../tty.ts';

/** An alert as one clean line. It starts with a word, as OSC 9 takes a leading number for a command. */
export function alertLine({title, body}: Alert): string {
  return cleanLine(`bellboard: ${title}${body && ` · ${body}`}`);
}

/** iTerm2's notification, which has no title. */
export function osc9(alert: Alert): string {
  return osc(`9;${inert(alertLine(alert))}`);
}

/** urxvt's notification, whose fields end at a semicolon. */
export function osc777({title, body}: Alert): string {
  const fields = [title, body].map((text) => inert(text).replaceAll(';', '；'));
  return osc(`777;notify;${fields.join(';')}`);
}

/** kitty's notification. One with the same key replaces it. */
export function osc99({key, title, body}: Alert): string {
  const part = (options: string, text: string) =>
    osc(`99;i=${digest(key)}:e=1:${options};${Buffer.from(inert(text)).toString('base64')}`);
  return part('d=0', title) + part('d=1:p=body', body);
}

/** Some terminals hand the text to the desktop as markup and others escape it, so a tag gets a look-alike bracket. */
function inert(text: string): string {
  return cleanLine(text).replace(/<(?=[a-z/!?])/gi, '＜');
}
