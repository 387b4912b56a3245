import {onTestFinished, vi} from 'vitest';
import {createSandbox} from './sandbox.ts';

// Windows ignores the case of a variable's name. A variable that was stubbed in two spellings would not be restored.
const ignoresCase = process.platform === 'win32';
const stub = (name, value) => vi.stubEnv(ignoresCase ? name.toUpperCase() : name, value);

/** A sandbox for the running test, removed when it ends. */
export function useSandbox(options = {}) {
  const sandbox = createSandbox(options);
  onTestFinished(() => sandbox.dispose());
  return sandbox;
}

/** The same, and this process takes on its environment, for tests that call the source directly. */
export function enterSandbox(options = {}) {
  const sandbox = useSandbox(options);
  for (const name of Object.keys(process.env)) if (!name.startsWith('VITEST')) stub(name, undefined);
  for (const [name, value] of Object.entries(sandbox.env)) stub(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return sandbox;
}
