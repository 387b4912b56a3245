/**
 * Runs `work` at once when asked, and then rests for as many milliseconds as it returned.
 * All that is asked during a rest shares one run at its end.
 */
export function throttle(work: () => number): {ask(): void; cancel(): void} {
  let rest: NodeJS.Timeout | undefined;
  let isAsked = false;

  function ask(): void {
    isAsked = rest !== undefined;
    if (isAsked) return;
    const restMs = work();
    if (restMs > 0) rest = setTimeout(wake, restMs);
  }

  function wake(): void {
    rest = undefined;
    if (isAsked) ask();
  }

  function cancel(): void {
    clearTimeout(rest);
    rest = undefined;
  }

  return {ask, cancel};
}
