/** An error that the user can fix. Its message gives place, value and remedy, and is shown without a stack. */
export class UserError extends Error {
  override name = 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}

/** Whether a call to the operating system failed, as opposed to our own code. */
export function isSystemError(error: unknown): boolean {
  return /^E[A-Z]+$/.test(String(codeOf(error)));
}

/** Does work whose failure must not change the outcome, such as a write to a full disk. Undefined if it throws. */
export function bestEffort<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
