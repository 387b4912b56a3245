/** 128 random bits, in letters and digits that are fit for a topic and can be typed on a phone. */
export function randomName(): string {
  const [high = 0n, low = 0n] = crypto.getRandomValues(new BigUint64Array(2));
  return ((high << 64n) | low).toString(36).padStart(25, '0');
}

/** A topic that nobody can guess. The prefix lets a private server grant access by pattern. */
export function randomTopic(use: 'push' | 'reply'): string {
  return `bb-${use}-${randomName()}`;
}
