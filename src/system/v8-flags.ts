/**
 * Changes V8's flags, and gives a function for later changes. `usualFlags` must undo them all: code caches are saved at
 * exit, and a later start takes only those that were made under its own flags.
 */
export function changeV8Flags(flags: string, usualFlags: string): (laterFlags: string) => void {
  const {setFlagsFromString} = process.getBuiltinModule('node:v8');
  setFlagsFromString(flags);
  process.prependListener('exit', () => setFlagsFromString(usualFlags));
  return setFlagsFromString;
}
