/** Whole local days: from the midnight that starts the first until the one that ends the last. */
export interface Period {
  fromMs: number;
  untilMs: number;
}

/** The local midnight that starts the day, or a later or earlier one. Days are not all 24 hours long. */
export function startOfDay(atMs: number, daysLater = 0): number {
  const date = new Date(atMs);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater).getTime();
}

/** The local date, such as 2027-01-31. */
export function formatDay(atMs: number): string {
  const date = new Date(atMs);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, '0')).join('-');
}

/** That many days, up to the end of the day of `atMs`. */
export function lastDays(count: number, atMs: number): Period {
  return {fromMs: startOfDay(atMs, 1 - count), untilMs: startOfDay(atMs, 1)};
}
