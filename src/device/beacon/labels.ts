import type {Session} from '../../core/session.ts';

const LABEL_BYTES = 16;
const KEPT_AT_END = 5;

/** The beacon's font draws bytes, so accents are dropped and any other run of characters becomes one `?`. */
export function toAscii(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replaceAll(' · ', '/')
    .replace(/[^ -~]+/g, '?')
    .trim();
}

function shorten(label: string, bytes: number): string {
  return label.length <= bytes
    ? label
    : `${label.slice(0, bytes - KEPT_AT_END - 2)}..${label.slice(-KEPT_AT_END)}`;
}

/** A distinct label of at most 16 ASCII bytes for each session. Those that would clash end in the session's number. */
export function beaconLabels(sessions: Pick<Session, 'label' | 'number'>[]): string[] {
  const plain = sessions.map(({label}) => shorten(toAscii(label), LABEL_BYTES));
  return sessions.map(({label, number}, index) => {
    const own = plain[index] ?? '';
    // A label that already ends like "#3" could clash with a label that gets a number here.
    const isClear = /\w/.test(own) && !/#\d+$/.test(own) && plain.indexOf(own) === plain.lastIndexOf(own);
    const suffix = `#${number}`;
    return isClear ? own : shorten(toAscii(label), LABEL_BYTES - suffix.length) + suffix;
  });
}
