const WORDS =
  `const return function import export if else await the a of to and in is that file test error value result
  session token usage check package "name": "path" {} () => ; = . , // → naïve 設定 string number index config make work`.split(
    /\s+/,
  );
const DECOY = '{"usage":{"input_tokens":999,"output_tokens":999}}';
const ID_LETTERS = 'ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz123456789';

/** Randomness that the same seed repeats. */
export function createDice(seed: number) {
  let state = seed >>> 0;
  let filler: string | undefined;

  function random() {
    state = (state + 0x9e3779b9) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }
  const chance = (share) => random() < share;
  const between = (low, high) => low + Math.floor(random() * (high - low + 1));
  const pick = (list) => list[between(0, list.length - 1)];
  const letters = (alphabet, length) => Array.from({length}, () => pick(alphabet)).join('');
  const hex = (length) => letters('0123456789abcdef', length);

  /** A log-normal size: most near the median, a few far above it. */
  function skewed(median, spread, max) {
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    return Math.min(max, Math.ceil(median * Math.exp(spread * normal)));
  }

  /** Looks like code and prose, with quotes, tabs, other scripts and the odd quoted usage. */
  function text(median, spread, max) {
    const word = () => (chance(0.0002) ? DECOY : pick(WORDS)) + (chance(0.12) ? '\n\t' : ' ');
    filler ??= Array.from({length: 400_000}, word).join('');
    const length = skewed(median, spread, max);
    const start = between(0, filler.length - length);
    return filler.slice(start, start + length);
  }

  const uuid = () => `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`;
  const apiId = (prefix) => `${prefix}_01${letters(ID_LETTERS, 22)}`;
  return {random, chance, between, pick, hex, skewed, text, uuid, apiId};
}
