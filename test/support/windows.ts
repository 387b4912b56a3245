import {onTestFinished} from 'vitest';

/** Makes `process.platform` read `win32` for the running test. Paths and system calls stay those of this machine. */
export function pretendWindows() {
  const original = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', {value: 'win32', configurable: true});
  onTestFinished(() => void Object.defineProperty(process, 'platform', original));
}
