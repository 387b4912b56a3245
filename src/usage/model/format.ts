/** Such as $12.40 or $1204. A cost too small for a cent is not shown as none. */
export function formatUsd(usd: number): string {
  if (usd > 0 && usd < 0.005) return '<$0.01';
  return `$${usd.toFixed(usd < 1000 ? 2 : 0)}`;
}

/** Such as 950, 32.1k or 1.20M. */
export function formatTokens(count: number): string {
  const rounded = Number(count.toPrecision(3));
  if (rounded < 1000) return String(Math.round(count));
  const power = Math.min(4, Math.floor(Math.log10(rounded) / 3));
  return `${(rounded / 1000 ** power).toPrecision(3)}${' kMBT'[power]}`;
}
