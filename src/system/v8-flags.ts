/** Bundles share no variables, and the one that changes the flags is not the one that saves a code cache. */
const shared = globalThis as {bellboardV8Flags?: {useUsual(): void; useChanged(): void}};

/** Changes V8's flags, and gives a function that sets one more flag in place of its last. `usualFlags` must undo them all. */
export function changeV8Flags(flags: string, usualFlags: string): (extraFlag: string) => void {
  const {setFlagsFromString} = process.getBuiltinModule('node:v8');
  let changedFlags = flags;
  shared.bellboardV8Flags = {
    useUsual: () => setFlagsFromString(usualFlags),
    useChanged: () => setFlagsFromString(changedFlags),
  };
  setFlagsFromString(flags);
  return (extraFlag) => setFlagsFromString((changedFlags = `${flags} ${extraFlag}`));
}

/** Runs `work` under the flags that the process started with. V8 takes a code cache only under the flags that made it. */
export function withUsualV8Flags<T>(work: () => T): T {
  shared.bellboardV8Flags?.useUsual();
  try {
    return work();
  } finally {
    shared.bellboardV8Flags?.useChanged();
  }
}
