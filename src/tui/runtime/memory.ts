const SMALL_HEAP = '--semi-space-growth-factor=1 --optimize-for-size';
/** Optimizing for size also sets the last of these. */
const USUAL_HEAP = '--semi-space-growth-factor=2 --no-optimize-for-size --max-semi-space-size=0';

/** Ink's frames make much short-lived garbage, for which V8 would grow the process by half and keep it so. */
export function keepHeapSmall(): void {
  const v8 = process.getBuiltinModule('node:v8');
  v8.setFlagsFromString(SMALL_HEAP);
  // Code caches are saved at exit, and a later start takes only those that were made under its own flags.
  process.prependListener('exit', () => v8.setFlagsFromString(USUAL_HEAP));
}
